function maps = estimateMaps(points, samples, modes, varargin)
    %ESTIMATEMAPS Coil sensitivities from the samples of a scan, by ESPIRiT.
    %   MAPS = gridwave.estimateMaps(POINTS, SAMPLES, MODES) is MODES-by-C for the samples of C
    %   coils. It uses those near the origin, of all frames together. A pixel's squared
    %   magnitudes sum to 1 over the coils. POINTS and SAMPLES may have any
    %   of the shapes that gridwave.Operator takes. Gaps near the origin give the warning
    %   gridwave:maps.
    %
    %   MAPS is single if SAMPLES is, and a gpuArray if any argument is.
    %
    %   MAPS = gridwave.estimateMaps(..., NAME, VALUE) takes 'Weights', of which it uses only
    %   that 0 leaves a point out, and the options of gridwave.type2 that an operator has. Give
    %   it the 'Period', 'Sign' and 'ModeOrder' of the operator that will take the maps.
    %
    %   Example: two coils and 50 spokes, in cycles per pixel.
    %       k = (-32:31)' / 64 * exp(1i * pi * (0:49) / 50);
    %       [x, y] = ndgrid(linspace(-1, 1, 32));
    %       A = gridwave.Operator(k, [32 32], 'Maps', exp(cat(3, x, -x)), 'Period', 1);
    %       samples = forward(A, hypot(x, y) < 0.7);
    %       maps = gridwave.estimateMaps(k, samples, [32 32], 'Period', 1);
    %
    %   See also gridwave.reconstruct, gridwave.Operator, gridwave.compressCoils.

    if nargin < 3
        error('gridwave:invalidArgument', 'gridwave.estimateMaps needs points, samples and modes');
    end
    maps = gridwave_mex('estimateMaps', points, samples, modes, varargin{:});
end
