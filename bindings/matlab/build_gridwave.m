function toolbox = build_gridwave(folder)
    %BUILD_GRIDWAVE Build Gridwave for this MATLAB or Octave, and add it to the path.
    %   build_gridwave() builds in the checkout's folder `build`, and build_gridwave(FOLDER)
    %   elsewhere. It needs CMake and a C compiler, and for the GPU the CUDA toolkit.
    %   TOOLBOX = build_gridwave(...) returns the folder that it added.
    %
    %   Example:
    %       build_gridwave();
    %       savepath();

    source = fileparts(fileparts(fileparts(mfilename('fullpath'))));
    if nargin < 1
        folder = fullfile(source, 'build');
    end
    if exist('OCTAVE_VERSION', 'builtin')
        mkoctfile = fullfile(matlabroot(), 'bin', 'mkoctfile');
        if ~exist(mkoctfile, 'file')
            error('gridwave:build', '%s is missing; on Debian, install octave-dev', mkoctfile);
        end
        options = ['-DGRIDWAVE_OCTAVE=ON -DMKOCTFILE=', quoted(mkoctfile)];
        target = 'gridwave-octave';
    else
        options = ['-DGRIDWAVE_MATLAB=ON -DMatlab_ROOT_DIR=', quoted(matlabroot())];
        target = 'gridwave-matlab';
    end

    cmake(['-S ', quoted(source), ' -B ', quoted(folder), ' ', options]);
    cmake(sprintf('--build %s --target %s --parallel 4', quoted(folder), target));
    toolbox = fullfile(folder, 'matlab');
    addpath(toolbox);
end

function cmake(options)
    % MATLAB puts its own, older libraries on the search path, and they break system tools.
    if system(['env -u LD_LIBRARY_PATH -u LD_PRELOAD cmake ', options]) ~= 0
        error('gridwave:build', 'cmake %s failed; its output is above', options);
    end
end

function word = quoted(path)
    word = ['''', strrep(path, '''', '''\'''''), ''''];
end
