function tests = suite_build()
    % build_gridwave and the CMake files for MATLAB, against models of CMake and of MATLAB.
    tests = localfunctions();
end

function functions = modelOfMatlab(root)
    % `root` is the code that gives MATLAB's folder.
    functions = {'matlabroot.m', ['function r = matlabroot(), r = ', root, '; end']
                 'exist.m', ['function y = exist(n, varargin), y = builtin(''exist'', n, ', ...
                             'varargin{:}) * ~strcmp(n, ''OCTAVE_VERSION''); end']};
end

function [status, output] = buildWith(place, folder, functions)
    % Runs build_gridwave with a cmake that shows its environment, and with some functions replaced.
    [tools, removal] = folderOfFiles([{'cmake', sprintf('#!/bin/sh\necho "<$LD_LIBRARY_PATH>"')}
                                      functions]);  %#ok<ASGLU>
    code = sprintf(['warning(''off'', ''Octave:shadowed-function''); addpath(''%s'', ''%s'');', ...
                    'setenv(''LD_LIBRARY_PATH'', ''/m/bin:/mine:/m/sys:/m2'');', ...
                    'build_gridwave(''%s'');'], tools, checkoutFile('bindings/matlab'), folder);
    [status, output] = system(sprintf(['chmod +x %s/cmake; cd %s; PATH=%s:$PATH ', ...
                                       '"%s" --norc --no-history --quiet --eval "%s" 2>&1'], ...
                                      tools, place.toolbox, tools, ...
                                      fullfile(OCTAVE_HOME(), 'bin', 'octave-cli'), code));
end

function testBuildGridwave(place)
    matlab = modelOfMatlab('''/m''');
    [cpu, removal] = folderOfFiles({'matlab/empty', ''});  %#ok<ASGLU>
    [status, output] = buildWith(place, cpu, matlab);
    assert(status == 0 && ~isempty(regexp(output, '</mine:/m2>.*CPU alone', 'once')), output);

    [gpu, removal] = folderOfFiles({'matlab/empty', ''; 'libgridwave-cuda.so', ''});  %#ok<ASGLU>
    [status, output] = buildWith(place, gpu, matlab);
    assert(status == 0 && isempty(strfind(output, 'warning')), output);

    [status, output] = buildWith(place, gpu, {'ismac.m', 'function y = ismac(), y = true; end'});
    assert(status ~= 0 && ~isempty(strfind(output, 'only on Linux')), output);
end

function output = buildArchiveWith(functions, files)
    % Runs an archive's build_gridwave as MATLAB would, with a mex that shows its arguments.
    builder = fileread(checkoutFile('bindings/matlab/portable/build_gridwave.m'));
    sources = strcat('matlab/source/', {'gateway/gpu.c'; 'matlab/no_gpu.c'});
    files = [sources; files];
    [root, removal] = folderOfFiles([modelOfMatlab('[pwd(), ''/../m'']')
                                     {'matlab/build_gridwave.m', builder}
                                     functions
                                     files, repmat({''}, size(files))]);  %#ok<ASGLU>
    code = sprintf(['warning(''off'', ''Octave:shadowed-function''); ', ...
                    'addpath(''%s'', ''%s/matlab''); build_gridwave(); ', ...
                    'disp(isfile(''%s/matlab/libgridwave.dll''))'], root, root, root);
    [~, output] = system(sprintf('"%s" --norc --no-history --quiet --eval "%s" 2>&1', ...
                                 fullfile(OCTAVE_HOME(), 'bin', 'octave-cli'), code));
end

function text = modelOfMex(manufacturer)
    % It serves both mex(...) and mex.getCompilerConfigurations(...).
    text = sprintf(['function m = mex(varargin), printf(''<%%s>'', varargin{:}); ', ...
                    'm.getCompilerConfigurations = @(~, ~) struct(''Manufacturer'', ''%s''); ', ...
                    'end'], manufacturer);
end

function testArchiveForMatlab(~)
    has = @(output, pattern) ~isempty(regexp(output, pattern, 'once'));
    gnu = {'mex.m', modelOfMex('GNU')};
    output = buildArchiveWith(gnu, {'lib/libgridwave.so'});
    assert(has(output, 'no_gpu.c>.*<-lut><LDFLAGS.*<-L../lib>') && ~has(output, '/gpu.c'), output);
    output = buildArchiveWith(gnu, {'lib/libgridwave.so'; 'm/bin/glnxa64/libmwgpu.so'
                                    'm/toolbox/parallel/gpu/extern/include/gpu/mxGPUArray.h'});
    assert(has(output, '/gpu.c>.*GPU_ARRAYS=1>.*<-lmwgpu>') && ~has(output, 'no_gpu'), output);

    windows = {'ispc.m', 'function y = ispc(), y = true; end'
               'copyfile.m', 'function copyfile(a, b), system([''cp '', a, '' '', b]); end'};
    files = {'lib/gridwave.lib'; 'bin/libgridwave.dll'};
    output = buildArchiveWith([gnu; windows], files);
    assert(has(output, 'no_gpu.c>.*/m/extern/lib/win64/mingw64/libut.lib>.*<-lgridwave>1'), output);
    assert(~has(output, 'LDFLAGS|<-lut>'), output);
    output = buildArchiveWith([{'mex.m', modelOfMex('Microsoft')}; windows], files);
    assert(has(output, 'needs the free add-on MinGW-w64'), output);
    output = buildArchiveWith(gnu, files);
    assert(has(output, 'has no library for'), output);
end

function testConfiguringDoesNotStartMatlab(~)
    libraries = strcat('bin/glnxa64/lib', {'mex'; 'mx'; 'ut'}, '.so');
    [root, removal] = folderOfFiles([{'VersionInfo.xml', '<version>24.2.0.1</version>'
                                      'bin/matlab', sprintf('#!/bin/sh\ntouch "$0.started"')
                                      'bin/mexext', sprintf('#!/bin/sh\necho mexa64')
                                      'extern/include/mex.h', ''
                                      'extern/version/c_mexapi_version.c', ''}
                                     libraries, {''; ''; ''}]);  %#ok<ASGLU>
    [status, output] = system(sprintf(['chmod +x %s/bin/m*; PATH=%s/bin:$PATH cmake -S "%s" ', ...
                                       '-B %s/build -DGRIDWAVE_MATLAB=ON -DGRIDWAVE_CUDA=OFF ', ...
                                       '-DGRIDWAVE_OCTAVE=OFF 2>&1'], ...
                                      root, root, checkoutFile('.'), root));
    assert(status == 0 && ~isempty(strfind(output, '"24.2"')), output);
    assert(~exist(fullfile(root, 'bin', 'matlab.started'), 'file'));
end
