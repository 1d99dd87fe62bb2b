function tests = suite_scans()
    % Frames, bases, off-resonance, penalties, coil maps and gridwave.reconstruct.
    tests = localfunctions();
end

function s = makeScan(place, rank, tolerance)
    % Three frames and two coils, with a basis unless RANK is 0. The operator A is the matrix B.
    if nargin < 3
        tolerance = 1e-10;
    end
    s.modes = [4, 3];
    s.points = 2 * pi * rand(90, 2);
    s.counts = [35, 25, 30];
    s.weights = 0.2 + rand(90, 1);
    s.maps = randomComplex([s.modes, 2]);
    [field, times] = deal(30 * randn(s.modes), 0.01 * rand(90, 1));
    s.options = {'Weights', place.put(s.weights), 'Counts', s.counts, ...
                 'FieldMap', place.put(field), 'Times', place.put(times)};
    basis = eye(3);
    if rank > 0
        basis = randomComplex(3, rank);
        s.options = [s.options, {'Basis', place.put(basis)}];
    end
    s.shape = [s.modes, size(basis, 2)];
    F = sqrt(s.weights) .* exp(-1i * (s.points * modeList(s.modes)' + 2 * pi * times * field(:)'));
    mixing = kron(basis(repelem(1:3, s.counts), :), ones(1, 12));
    coil = @(c) mixing .* repmat(F .* reshape(s.maps(:, :, c), 1, 12), 1, s.shape(3));
    s.B = [coil(1); coil(2)];
    s.y = randomComplex(90, 2);
    s.b = s.B' * reshape(sqrt(s.weights) .* s.y, [], 1);
    s.A = gridwave.Operator(place.put(s.points), s.modes, 'Maps', place.put(s.maps), ...
                            s.options{:}, 'Tolerance', tolerance, place.options{:});
end

function A = makeIdentity(place, modes, varargin)
    % Each frame samples a full lattice, with weights that make the operator unitary.
    points = repmat(2 * pi * modeList(modes) ./ modes, 1 + ~isempty(varargin), 1);
    A = gridwave.Operator(place.put(points), modes, 'Weights', 1 / prod(modes), varargin{:}, ...
                          'Tolerance', 1e-10, place.options{:});
end

function s = makePhantom()
    % Radial samples of a smooth blob in three coils, whose maps have unit power.
    [x, y] = ndgrid(linspace(-1, 1, 16));
    s.truth = exp(-(1.5 * hypot(x, y)) .^ 4);
    maps = exp((0.4 + 0.5i) * cat(3, x, -x, y));
    s.maps = maps ./ sqrt(sum(abs(maps) .^ 2, 3));
    s.k = pi * (-16:15)' / 16 * exp(1i * pi * (0:23) / 24);
    F = exp(-1i * [real(s.k(:)), imag(s.k(:))] * modeList([16, 16])');
    s.y = reshape(F * reshape(s.maps .* s.truth, [], 3), 32, 24, 3);
end

function testProducts(place)
    for rank = [0, 2]
        s = makeScan(place, rank);
        u = randomComplex([s.shape, 2]);
        columns = reshape(u, [], 2);
        assertEqual(size(s.A), size(s.B));
        assertClose(forward(s.A, place.put(u)), reshape(s.B * columns, 90, 2, 2), 1e-9);
        assertClose(adjoint(s.A, place.put(s.y)), reshape(s.B' * s.y(:), s.shape), 1e-9);
        assertClose(grid(s.A, s.y), reshape(s.b, s.shape), 1e-9);
        for form = {'direct', 'toeplitz'}
            assertClose(normal(s.A, u, 'Form', form{1}), reshape(s.B' * s.B * columns, size(u)), ...
                        1e-9);
        end
        assertClose(s.A * columns, s.B * columns, 1e-9);
        assertClose(s.A' * s.y, s.B' * s.y(:), 1e-9);
        multiply = asFunction(s.A);
        assertClose(multiply(multiply(columns), 'transp'), s.B' * s.B * columns, 1e-9);
        held = info(s.A);
        assertEqual([held.Frames, isfield(held, 'Rank')], [3, rank > 0]);
    end
end

function testNewPointsReplaceTheScan(place)
    s = makeScan(place, 2);
    u = randomComplex(s.shape);
    setPoints(s.A, [0, 0]);
    assertClose(s.A * u(:, :, 1), reshape(s.maps, 12, 2).' * u(1:12).', 1e-9);
    setPoints(s.A, zeros(2), [4, 9], 'Counts', [1, 1], 'Basis', [1; -2]);
    assertClose(forward(s.A, u(:, :, 1)), [2; -6] * u(1:12) * reshape(s.maps, 12, 2), 1e-9);
    setPoints(s.A, s.points, s.options{:});
    assertEqual(size(s.A), size(s.B));
    assertClose(s.A * u, s.B * u(:), 1e-9);
end

function testAnotherPrecisionKeepsTheScan(place)
    s = makeScan(place, 2, 1e-5);
    u = randomComplex(s.shape, 'single');
    assertPlaced(s.A * u, place, 'single');
    assertClose(s.A * u, s.B * u(:), 1e-5);
end

function testBadScans(place)
    s = makeScan(place, 2);
    frames = {'Counts', s.counts};
    rows = {{'Counts', [1, 2]}, 'sizeMismatch', 'Counts sums to 3'
            {'Basis', 1}, 'invalidOption', 'needs Counts'
            [frames, {'Basis', ones(2, 3)}], 'sizeMismatch', 'Basis is 2-by-3'
            [frames, {'Basis', ones(3, 0)}], 'sizeMismatch', 'Basis is 3-by-0'
            [frames, {'Basis', ones(3, 33)}], 'invalidArgument', 'rank of 33'
            [frames, {'Basis', place.put([1; NaN; 1])}], 'invalidArgument', 'Basis has'
            {'FieldMap', ones(4, 3)}, 'invalidOption', 'needs Times'
            {'Times', 1}, 'invalidOption', 'needs FieldMap'
            {'FieldMap', ones(3, 4), 'Times', 1}, 'sizeMismatch', 'FieldMap is 3-by-4'
            {'FieldMap', ones(4, 3, 2), 'Times', 1}, 'sizeMismatch', 'FieldMap is 4-by-3-by-2'
            {'FieldMap', ones(4, 3), 'Times', 1:7}, 'sizeMismatch', 'Times is 1-by-7'
            {'FieldMap', rand(4, 3), 'Times', 1e3 * (1:90)}, 'invalidArgument', 'units'
            {'Maps', s.maps}, 'invalidOption', 'Maps'
            {'Counts'}, 'invalidOption', 'no value'};
    for row = rows'
        assertError(@() setPoints(s.A, s.points, row{1}{:}), row{2:3});
    end
    assertError(@() forward(s.A, ones(s.modes)), 'sizeMismatch', '4-by-3-by-2');
    assertError(@() solve(s.A, s.y, 'TemporalVariation', 1), 'invalidArgument', 'no basis');
    for name = {'TotalVariation', 'TemporalVariation', 'Wavelets'}
        assertError(@() solve(s.A, s.y, name{1}, -1), 'invalidArgument', name{1});
    end
    assertClose(grid(s.A, s.y), reshape(s.b, s.shape), 1e-9);
end

function testBatchOfProblems(place)
    s = makeScan(place, 2);
    expected = reshape((s.B' * s.B + 5 * eye(24)) \ s.b, s.shape);
    scales = reshape([1, 0, 2i], 1, 1, 3);
    y = place.put(s.y .* scales);
    options = {'Regularization', 5, 'Tolerance', 1e-9, 'Form', 'direct'};
    [u, report] = solve(s.A, y, options{:});
    assertPlaced(u, place, 'double');
    assertClose(u, expected .* reshape(scales, 1, 1, 1, 3), 1e-7);
    assertEqual(size(report.History), [report.Iterations, 3]);
    assertEqual(isnan(report.History(1, :)), [false, true, false]);
    [~, report] = solve(s.A, y, 'Regularization', 5, 'Start', u);
    assertEqual(report.Iterations, 0);
    assertError(@() solve(s.A, y, 'Start', expected), 'sizeMismatch', '3 images');

    [u, report] = solve(s.A, y, options{:}, 'Progress', @(iteration, ~) iteration == 2);
    u = reshape(gather(u), 24, 3);
    assertEqual({report.Status, all(u(:, 1)), u(:, 2:3)}, {'cancelled', true, zeros(24, 2)});
end

function testPenalties(place)
    % With a unitary operator, a variation draws two values together by its weight times their root
    % mean square, which is 5 here.
    A = makeIdentity(place, 2);
    y = sqrt(2) * forward(A, [1; 7]);
    assertClose(solve(A, y, 'TotalVariation', 0.2, 'Iterations', 60), [1.5; 6.5], 1e-6);
    B = makeIdentity(place, 1, 'Counts', [1, 1]);
    assertClose(solve(B, [1; 7], 'TemporalVariation', 0.2, 'Iterations', 60), [1.5, 6.5], 1e-6);
    assertClose(solve(B, [1; 7], 'TotalVariation', 0.2, 'Iterations', 60), [1, 7], 1e-6);

    % Wavelets take out noise.
    C = makeIdentity(place, [8, 8]);
    noise = randn(8) / 10;
    u = gather(solve(C, 8 * forward(C, 1 + noise), 'Wavelets', 0.3));
    assert(norm(u - 1, 'fro') < norm(noise, 'fro') / 2);
end

function u = shrinkAndKeep(v, step, kept)
    % The proximal step of 5 * norm(u(:))^2. It keeps each argument, and a record of its values.
    u = v / (1 + 10 * step);
    kept(double(kept.Count) + 1) = {v, 2 * gather(v), u, 2 * gather(u)};  %#ok<NASGU>
end

function testProximal(place)
    s = makeScan(place, 0, 1e-5);
    options = {'Iterations', 4, 'Form', 'direct'};
    kept = containers.Map('KeyType', 'double', 'ValueType', 'any');
    u = solve(s.A, single(cat(3, s.y, s.y)), options{:}, ...
              'Proximal', @(v, step) shrinkAndKeep(v, step, kept));
    assertEqual(double(kept.Count), 8);
    for record = values(kept)
        assertPlaced(record{1}{1}, place, 'single');
        assertEqual({2 * gather(record{1}{1}), 2 * gather(record{1}{3})}, record{1}([2, 4]));
    end
    last = kept(8);
    u = gather(u);
    assertEqual(u(:, :, :, 2), gather(last{3}));

    % The step has the documented size, and a result of another class or place is converted.
    A = makeIdentity(place, [3, 2]);
    x = randomComplex(3, 2);
    y = sqrt(6) * forward(A, x);
    steps = {'Iterations', 40};
    assertClose(solve(A, y, steps{:}, 'Proximal', @(v, step) v / (1 + 10 * step)), x / 6, 1e-8);
    assertClose(solve(A, y, steps{:}, 'Proximal', @(v, ~) single(real(gather(v(:))))), real(x), ...
                1e-6);
    B = makeIdentity(place, [3, 2]);
    inner = @(v, ~) solve(B, y, 'Iterations', 1, 'Proximal', @(w, ~) 0 * w + 2 * x);
    assertClose(solve(A, y, 'Iterations', 2, 'Proximal', inner), 2 * x, 1e-12);
end

function testFailingCallbacks(place)
    s = makeScan(place, 0);
    y = place.put(cat(3, s.y, s.y));
    solvers = {@(varargin) solve(s.A, y, varargin{:})
               @(varargin) gridwave.reconstruct(s.points, y, s.modes, 'Maps', s.maps, ...
                                                place.options{:}, varargin{:})};
    rows = {'Proximal', @failOnPurpose, 'my:own', 'on purpose'
            'Progress', @failOnPurpose, 'my:own', 'on purpose'
            'Proximal', @(~, ~) ones(5), 'sizeMismatch', 'result of Proximal'
            'Proximal', @(~, ~) {}, 'invalidArgument', 'result of Proximal'
            'Proximal', @(v, ~) NaN * v, 'invalidArgument', 'not finite'
            'Proximal', 1, 'invalidOption', 'Proximal'};
    for i = 1:2
        for row = rows'
            assertError(@() solvers{i}('Iterations', 1, row{1:2}), row{3:4});
        end
    end
    assertError(@() solve(s.A, y, 'Proximal', @(v, ~) normal(s.A, v)), 'unsupported', 'Proximal');
    assertError(@() gridwave_mex('getIterate'), 'unsupported', 'no proximal step');
    assertClose(grid(s.A, s.y), reshape(s.b, s.shape), 1e-9);
end

function u = failOnPurpose(~, ~)  %#ok<STOUT>
    error('my:own', 'on purpose');
end

function testDensityWeightsOfFramesAndMasks(place)
    k = randomComplex(20, 3);
    density = @(k, varargin) gridwave.densityWeights(place.put(k), [6, 5], 'Iterations', 5, ...
                                                     varargin{:}, place.options{:});
    alone = [gather(density(k(:, 1))), gather(density(k(:, 2:3)))];
    w = density(k, 'Counts', [20, 40]);
    assertPlaced(w, place, 'double');
    assertClose(w, alone, 1e-3);
    k(:, 1) = NaN;
    assertClose(density(k, 'Mask', place.put([false, true, true])), [0, 1, 1] .* alone, 1e-3);
    assertError(@() density(k), 'nonFinitePoint');
    assertError(@() density(k, 'Mask', true(3, 20)), 'sizeMismatch', 'Mask is 3-by-20');
end

function testEstimateMaps(place)
    s = makePhantom();
    estimate = @(k, y, varargin) gridwave.estimateMaps(k, y, 16, varargin{:}, place.options{:});
    [k, y] = deal([s.k, NaN(32, 1)], [s.y, NaN(32, 1, 3)]);
    maps = estimate(k, place.put(single(y)), 'Weights', 1:25 < 25);
    assertPlaced(maps, place, 'single');
    agreement = abs(sum(conj(gather(maps)) .* s.maps, 3));
    assert(min(agreement(s.truth > 0.5)) > 0.99);
    hollow = {'Weights', abs(s.k) > 0.4 * max(abs(s.k(:)))};
    assertWarning(@() estimate(s.k, s.y, hollow{:}), 'gridwave:maps');
    assertWarning(@() gridwave.reconstruct(s.k, s.y, 16, hollow{:}, place.options{:}), ...
                  'gridwave:maps');
    assertError(@() estimate(s.k, cat(4, s.y, s.y)), 'sizeMismatch', 'after the coils');
    assertError(@() estimate(s.k, s.y(:, :, [])), 'sizeMismatch', 'no coil');
end

function testCompressCoils(place)
    y = randomComplex(30, 4) .* [1, 5, 2, 9];
    compress = @(y, kept) gridwave.compressCoils(place.put(y), kept, place.options{:});
    [compressed, matrix] = compress(reshape(y, 1, 6, 5, 4), 2);
    assertPlaced(compressed, place, 'double');
    assertPlaced(matrix, place, 'double');
    matrix = gather(matrix);
    assertClose(compressed, reshape(y * matrix, 1, 6, 5, 2), 1e-12);
    [~, ~, V] = svd(y);
    assertClose(abs(V(:, 1:2)' * matrix), eye(2), 1e-8);
    assertError(@() compress(y, 1e12), 'invalidArgument', 'the 4 coils');
    assertError(@() compress(y, 0), 'invalidArgument', 'kept');
end

function testReconstructTakesAllOptions(place)
    s = makeScan(place, 2);
    expected = reshape((s.B' * s.B + 5 * eye(24)) \ s.b, s.shape);
    [u, report] = gridwave.reconstruct(s.points, cat(3, s.y, -s.y), s.modes, 'Maps', s.maps, ...
                                       s.options{:}, 'Regularization', 5, 'Tolerance', 1e-9, ...
                                       'OperatorTolerance', 1e-10, place.options{:});
    assertPlaced(u, place, 'double');
    assertClose(u, cat(4, expected, -expected), 1e-7);
    assertEqual({report.Status, size(report.History, 2)}, {'done', 2});
    assertWarning(@() gridwave.reconstruct(1:5, single(1:5), 3, 'OperatorTolerance', 1e-12, ...
                                           place.options{:}), 'gridwave:tolerance');
end

function testReconstructSuppliesTheRest(place)
    s = makePhantom();
    u = gridwave.reconstruct(s.k, place.put(single(s.y)), 16, 'Iterations', 20, place.options{:});
    assertPlaced(u, place, 'single');
    assertClose(abs(u), s.truth, 0.1);

    % One coil has no map, so its image is the coil's own.
    u = gridwave.reconstruct(s.k, reshape(s.y, 32, 24, 1, 3), 16, 'Iterations', 20, ...
                             place.options{:});
    assertClose(u, s.maps .* s.truth, 0.1);
end
