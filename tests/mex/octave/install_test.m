function install_test(has_own_runtime)
% dnnshim_install, on a folder whose name a shell would take apart.
root = [tempname() ' $(x) [a]''s'];
mex = fullfile(root, 'matlab', 'mex');
mkdir(fullfile(root, 'matlab'));
confirm_recursive_rmdir(false);
cleanup = onCleanup(@() rmdir(root, 's'));
expect_refusal(root, 'dnnshim:badArgument', 'vl_setupnn.m');
write(fullfile(root, 'matlab', 'vl_setupnn.m'), '');

mkdir(mex);
own = fullfile(mex, ['vl_nnpool.' mexext]);
write(own, 'mine');
expect_refusal(root, 'dnnshim:ownBuild', 'vl_nnpool');
assert({fileread(own), numel(readdir(mex))}, {'mine', 3});

unlink(own);
dnnshim_install(root);
dnnshim_install(root);
rmpath(fileparts(which('dnnshim_install')));
addpath(mex);
assert(vl_nnpool([1 2], [1 2]), 2);
assert(any(strfind(fileread('/proc/self/maps'), fullfile(mex, 'libdnnshim_mex.so'))));
assert(vl_taccummex(1, 2, 3, 4), 14);
% MATLAB has an older C++ runtime than the compiler's, so no file may need one.
for name = readdir(mex)(3:end)'
  needs_runtime = any(strfind(fileread(fullfile(mex, name{1})), 'libstdc++.so'));
  assert(needs_runtime, ~strcmp(has_own_runtime, '1'));
end
rmpath(mex);
end

function write(path, text)
file = fopen(path, 'w');
fputs(file, text);
fclose(file);
end

function expect_refusal(root, identifier, word)
try
  dnnshim_install(root);
catch failure
  assert(failure.identifier, identifier);
  assert(any(strfind(failure.message, word)), failure.message);
  return
end
error('it installed');
end
