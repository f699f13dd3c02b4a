function layers_test()
% vl_nnnormalize, vl_nnbilinearsampler, vl_nnroipool and vl_taccummex, against formulas and finite
% differences.
randn('state', 4);
rand('state', 4);
for c = combinations({'single', 'double'}, {1, 2, 5, 6, 30}, {0.75, 0.4}), normalise(c{:}); end
for c = combinations({'single', 'double'}, {1, 3}), sample(c{:}); end
for c = combinations({'single', 'double'}, {'max', 'avg'}, {[1 1], [2 4]}), pool_regions(c{:}); end

assert(vl_taccummex(2, single([1 2; 3 4]), single(-1), single([1 1 1 1])), single([1 3; 5 7]));
assert(size(vl_taccummex(1, ones(2, 1, 1, 1, 3), 1, ones(6, 1))), [2 1 1 1 3]);
assert(vl_taccummex(1, [], 1, []), []);

% What MatConvNet gives outside the image, and for NaN.
x = [1 2; 3 4];
grid = reshape([NaN 0, 0 Inf, 9 0, 1 -1], 2, 4);
assert(vl_nnbilinearsampler(x, grid), [0; 0; 0; 3]);
[dx, dgrid] = vl_nnbilinearsampler(x, grid(:, 1:3), [1; 1; 1]);
assert({dx, dgrid}, {zeros(2), zeros(2, 3)});
assert(vl_nnroipool(x, [1 5 5 9 9; 7 1 1 9 9; 1 1e30 1e30 1e30 1e30]')(:), [0; 4; 0]);
assert(vl_nnroipool(x, [1 5 5 9 9], 1), zeros(2));
assert(vl_nnroipool(x, [1 1 1 2 2], 'Subdivisions', 2), x);
assert(vl_nnroipool(x, [1 3 1 3 1], 'Transform', 0.5), 2);
assert(vl_nnroipool(x, [1 2 1 2 1], 'Transform', [0 1 0; 1 0 0]), 3);
end

function normalise(type, window, power)
x = randn(4, 3, 9, 2, type);
param = [window, 2, 0.5, power];
sums = convn(double(x) .^ 2, ones(1, 1, window))(:, :, floor(window / 2) + (1:9), :);
what = sprintf('normalising with %s', mat2str(param));
expect_close(vl_nnnormalize(x, param), double(x) .* (2 + 0.5 * sums) .^ -power, type, what);
dzdy = randn(size(x), type);
expect_derivative(@(v) vl_nnnormalize(v, param), x, dzdy, vl_nnnormalize(x, param, dzdy), 1e-5, what);
end

function sample(type, grids)
x = randn(5, 9, 3, 2, type);
% Places are eighths of a cell, but never whole, so that single holds them and a step meets no kink.
cells = randi([0 5], 2, 4, 3, 2 * grids) + randi(7, 2, 4, 3, 2 * grids) / 8;
grid = cast((cells - 1) ./ [2; 4] - 1, type);
wanted = zeros(4, 3, 3, 2 * grids);
for c = combinations({1, 2, 3}, num2cell(1:2 * grids))
  [channel, n] = c{:};
  image = with_border(double(x(:, :, channel, ceil(n / grids))), [1 1 1 1], 0);
  wanted(:, :, channel, n) = interp2(image, squeeze(cells(2, :, :, n)) + 1, squeeze(cells(1, :, :, n)) + 1);
end
expect_close(vl_nnbilinearsampler(x, grid), wanted, type, 'sampling');
dzdy = randn(size(wanted), type);
[dx, dgrid] = vl_nnbilinearsampler(x, grid, dzdy);
expect_derivative(@(v) vl_nnbilinearsampler(v, double(grid)), x, dzdy, dx, 0.5, 'DZDX');
expect_derivative(@(g) vl_nnbilinearsampler(double(x), g), grid, dzdy, dgrid, 0.01, 'DZDGRID');
end

function pool_regions(type, method, tiles)
% The values are a whole number apart, so a small step changes no winner.
x = cast(reshape(randperm(9 * 12 * 3 * 2), 9, 12, 3, 2), type);
% Each is 4 cells high and 8 wide, so that its tiles are windows.
rois = [1 1 1 8 4; 2 5 6 12 9; 2 3 4 10 7]';
window = [4 8] ./ tiles;
wanted = [];
for r = rois
  part = double(x(r(3):r(5), r(2):r(4), :, r(1)));
  wanted = cat(4, wanted, vl_nnpool(part, window, 'Stride', window, 'Method', method));
end
options = {'Method', method, 'Subdivisions', tiles};
expect_close(vl_nnroipool(x, cast(rois, type), options{:}), wanted, type, method);
dzdy = randn(size(wanted), type);
expect_derivative(@(v) vl_nnroipool(v, rois, options{:}), x, dzdy, ...
                  vl_nnroipool(x, cast(rois, type), dzdy, options{:}), 0.25, method);
end
