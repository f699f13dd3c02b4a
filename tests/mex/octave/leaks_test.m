function leaks_test()
% The heap must not grow with calls, failures or reloading. A leak of one block a turn would show,
% since malloc's smallest is 32 bytes.
mlock();
setenv('DNNSHIM_THREADS', '3');
small = ones(6, 6, 2, 2, 'single');
large = ones(32, 32, 16, 4, 'single');
expect_steady('10 calls', 1000, @() use_all(small));
expect_steady('10 calls on large arrays', 100, @() use_all(large));
unload();
threads = numel(readdir('/proc/self/task'));
use_all(large);
assert(numel(readdir('/proc/self/task')) > threads, 'no thread was started');
expect_steady('10 calls and an unloading', 100, @() unload(use_all(large)));
assert(numel(readdir('/proc/self/task')), threads);
assert(isempty(strfind(fileread('/proc/self/maps'), 'vl_nn')), 'a MEX file stays loaded');
end

% Octave 7 takes `clear mex` for the name of a variable, so it needs the second command.
function unload(~)
clear mex
clear -f vl_nnconv vl_nnconvt vl_nnpool vl_nnbnorm
end

function y = use_all(x)
channels = size(x, 3);
f = ones(3, 3, channels, channels, 'single');
b = ones(channels, 1, 'single');
y = vl_nnconv(x, f, b, 'Pad', 1);
[~, ~, ~] = vl_nnconv(x, f, b, y, 'Pad', 1);
y = vl_nnconvt(x, f, b, 'Crop', 1);
[~, ~, ~] = vl_nnconvt(x, f, b, y, 'Crop', 1, 'NoDerData');
y = vl_nnpool(x, 2, vl_nnpool(x, 2));
[y, moments] = vl_nnbnorm(x, b, b);
[~, ~, ~, ~] = vl_nnbnorm(x, b, b, y, 'Moments', moments);
try, vl_nnconv(x, f, b, x); end
try, vl_nnpool(x, 2, 'Device', 'none'); end
end

function expect_steady(what, turns, turn)
for i = 1:30, turn(); end
before = heap_in_use();
for i = 1:turns, turn(); end
growth = heap_in_use() - before;
fprintf('%d turns of %s: the heap grew by %d bytes\n', turns, what, growth);
assert(growth < 32 * turns);
end
