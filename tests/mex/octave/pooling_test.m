function pooling_test()
% vl_nnpool against convn, shifted copies and finite differences.
randn('state', 2);
rand('state', 2);
cases = combinations({'single', 'double'}, {'max', 'AVG'}, {[1 1], [2 2], [3 4]}, ...
                     {[1 1], [2 1], [2 3]}, {[0 0 0 0], [1 1 1 1], [0 2 3 1]}, {1, 6});
for c = cases
  check(c{:});
end
assert(vl_nnpool([1 2 3; 6 5 4], 2), [6 5]);
assert(vl_nnpool([0 5; 5 0], 2, 7), [0 0; 7 0]);
assert(vl_nnpool([NaN 1 NaN NaN], [1 2]), [1 1 -Inf]);
assert(vl_nnpool([NaN 1 NaN NaN -Inf], [1 2], [1 2 4 8]), [0 3 0 0 0]);
assert(vl_nnpool(-ones(2), 2, 'Pad', 1), -ones(3));
assert(size(vl_nnpool(ones(4, 4, 2, 0), 2)), [3 3 2 0]);
fprintf('%d cases agree\n', columns(cases));
end

function y = maximum(x, pool, pad)
x = with_border(x, pad, -Inf);
y = -Inf;
for shift = combinations(num2cell(1:pool(1)), num2cell(1:pool(2)))
  y = max(y, x(shift{1}:end - pool(1) + shift{1}, shift{2}:end - pool(2) + shift{2}, :, :));
end
end

function y = average(x, pool, pad)
sums = @(v) convn(with_border(v, pad, 0), ones(pool), 'valid');
y = sums(x) ./ sums(ones(size(x)));
end

function check(type, method, pool, stride, pad, channels)
pad = min(pad, pool([1 1 2 2]) - 1);
% The values are a whole number apart, so a small step changes no winner.
x = cast(reshape(randperm(126 * channels) - 60 * channels, 7, 9, channels, 2), type);
if strcmp(method, 'max'), reference = @maximum; else, reference = @average; end
wanted = reference(double(x), pool, pad)(1:stride(1):end, 1:stride(2):end, :, :);
options = {'Stride', stride, 'pad', pad, 'METHOD', method};
what = sprintf('%s with %s', method, mat2str([pool, stride, pad]));
expect_close(vl_nnpool(x, pool, options{:}), wanted, type, what);
dzdy = randn(size(wanted), type);
expect_derivative(@(v) vl_nnpool(v, pool, options{:}), x, dzdy, ...
                  vl_nnpool(x, pool, dzdy, options{:}), 0.25, what);
end
