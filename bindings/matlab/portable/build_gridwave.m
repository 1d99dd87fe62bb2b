function toolbox = build_gridwave()
    %BUILD_GRIDWAVE Compile Gridwave's MEX file for this MATLAB or Octave, and add it to the path.
    %   It needs only a C compiler that `mex` can use: GCC on Linux, and MinGW-w64 on Windows.
    %   TOOLBOX = build_gridwave() returns the folder that it added, which is its own.
    %
    %   Example:
    %       build_gridwave();
    %       savepath();

    folder = fileparts(mfilename('fullpath'));
    % From here every path is relative, so none needs quoting for the shell.
    before = cd(folder);
    restorer = onCleanup(@() cd(before));

    library = findLibrary();
    if exist('OCTAVE_VERSION', 'builtin')
        options = forOctave();
    else
        options = forMatlab();
    end
    mex('-output', 'gridwave_mex', '-Isource/include', options{:}, ['-L', library], '-lgridwave');
    if ispc()
        % Windows has no search path in a library, but looks beside the MEX file.
        copyfile(fullfile('..', 'bin', 'libgridwave.dll'), '.');
    end

    addpath(folder);
    if nargout > 0
        toolbox = folder;
    end
end

function folder = findLibrary()
    % It is inside the toolbox in Octave's package, and beside the toolbox in an archive.
    folder = '../lib';
    if isfolder('lib')
        folder = 'lib';
    end
    name = 'libgridwave.so';
    if ispc()
        name = 'gridwave.lib';
    end
    if ismac() || ~isfile(fullfile(folder, name))
        error('gridwave:build', ['Gridwave has no library for %s in %s. Use the archive for ', ...
                                 'this system, and keep its folders together.'], ...
              computer(), fullfile(pwd(), folder));
    end
end

function options = forOctave()
    hasKernels = isfile('libgridwave-octave-kernels.so');
    % With -I, Octave's own interpreter.h would come before ours.
    options = [sourcesIn('gateway'), sourcesIn('octave'), ...
               {'-iquotesource/gateway', '-iquotesource/octave', '-std=c11', '-fexceptions', ...
                '-Wl,--version-script=source/exports.map', ...
                sprintf('-DOCTAVE_GPU_KERNELS=%d', hasKernels)}];
    if hasKernels
        options = [options, {'-L.', '-lgridwave-octave-kernels'}];
    end
    if ~ispc()
        options{end + 1} = searchPath();
    end
    % Before version 10, Octave's interleaved complex arrays are not sound.
    if sscanf(version(), '%d', 1) >= 10
        options{end + 1} = '-R2018a';
    end
end

function options = forMatlab()
    options = [sourcesIn('gateway'), sourcesIn('matlab'), ...
               {'-R2018a', '-Isource/gateway', 'CFLAGS=$CFLAGS -std=c11 -fexceptions'}];
    if ispc()
        compiler = mex.getCompilerConfigurations('C', 'Selected');
        if isempty(compiler) || ~strcmp(compiler(1).Manufacturer, 'GNU')
            error('gridwave:build', ['On Windows, Gridwave needs the free add-on MinGW-w64. ', ...
                                     'Install it, and choose it with `mex -setup C`.']);
        end
        % For -lut, mex may not look in this folder, and MinGW's linker not for this name.
        options{end + 1} = fullfile(matlabroot(), 'extern', 'lib', 'win64', 'mingw64', 'libut.lib');
    else
        options = [options, {'-lut', ['LDFLAGS=$LDFLAGS ', searchPath()]}];
    end

    % Parallel Computing Toolbox has these. The library for Windows has no code for GPUs.
    headers = existing({'toolbox/parallel/gpu/extern/include'
                        'toolbox/distcomp/gpu/extern/include'});
    libraries = existing({'bin/glnxa64/libmwgpumexbinder.so'; 'bin/glnxa64/libmwgpu.so'});
    if isempty(headers) || isempty(libraries)
        options(strcmp(options, 'source/gateway/gpu.c')) = [];
    else
        options(strcmp(options, 'source/matlab/no_gpu.c')) = [];
        [folder, name] = fileparts(libraries{1});
        options = [options, {'-DGATEWAY_GPU_ARRAYS=1', ['-I', headers{1}], ['-L', folder], ...
                             ['-l', name(4:end)]}];
    end
end

function option = searchPath()
    % The linker reads it from a file, because mex and the shell would both expand $ORIGIN.
    option = '-Wl,@source/search_path.txt';
end

function files = sourcesIn(part)
    listing = dir(fullfile('source', part, '*.c'));
    files = strcat(['source/', part, '/'], {listing.name});
end

function paths = existing(underMatlab)
    paths = fullfile(matlabroot(), underMatlab);
    paths = paths(isfile(paths) | isfolder(paths));
end
