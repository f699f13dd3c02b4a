function convolution_test()
% vl_nnconv and vl_nnconvt against convn and finite differences.
randn('state', 1);
rand('state', 1);
types = {'single', 'double'};
steps = {[1 1], [2 1], [2 3]};
pads = {[0 0 0 0], [1 1 1 1], [0 2 4 1]};
windows = {[1 1], [3 2], [2 4]};
direct = combinations(types, windows, steps, pads, {[1 1], [2 1], [1 3]}, {1, 2, 4}, {false, true});
for c = direct
  check_conv(c{:}, [9 10 4 2], 8);
end
identity = combinations(types, {[]}, steps, pads, {[1 1]}, {4}, {false, true});
for c = identity
  check_conv(c{:}, [9 10 4 2], 4);
end
transposed = combinations(types, windows, steps, pads, {1, 2, 4}, {false, true});
for c = transposed
  check_convt(c{:});
end
% Large enough for threads, oneDNN and Octave's own allocation; then fully connected.
for type = types
  check_conv(type{1}, [3 3], [1 1], [1 1 1 0], [1 1], 1, true, [30 28 32 2], 32);
  check_conv(type{1}, [5 4], [1 1], [0 0 0 0], [1 1], 1, true, [5 4 6 7], 10);
end
check_shapes();
fprintf('%d cases agree\n', columns(direct) + columns(identity) + columns(transposed) + 4);
end

function y = by_convn(x, f, b, stride, pad, dilate)
x = with_border(double(x), pad, 0);
if isempty(f), f = ones(1, 1, 1, size(x, 3)); end
[~, ~, depth, count] = size(f);
spread = zeros([(size(f, 1:2) - 1) .* dilate + 1, depth, count]);
spread(1:dilate(1):end, 1:dilate(2):end, :, :) = f;
y = zeros([size(x, 1:2) - size(spread, 1:2) + 1, count, size(x, 4)]);
for k = 1:count
  group = floor((k - 1) / (count * depth / size(x, 3)));
  y(:, :, k, :) = convn(x(:, :, group * depth + (1:depth), :), ...
                        spread(end:-1:1, end:-1:1, end:-1:1, k), 'valid');
end
y = biased(y(1:stride(1):end, 1:stride(2):end, :, :), b);
end

function y = transposed_by_convn(x, f, b, upsample, crop, groups)
spread = zeros([(size(x, 1:2) - 1) .* upsample + 1, size(x, 3:4)]);
spread(1:upsample(1):end, 1:upsample(2):end, :, :) = x;
depth = size(f, 3);
y = zeros([size(spread, 1:2) + size(f, 1:2) - 1, depth * groups, size(x, 4)]);
for c = 1:size(x, 3)
  outputs = floor((c - 1) / (size(x, 3) / groups)) * depth + (1:depth);
  y(:, :, outputs, :) += convn(spread(:, :, c, :), double(f(:, :, :, c)), 'full');
end
y = biased(y(1 + crop(1):end - crop(2), 1 + crop(3):end - crop(4), :, :), b);
end

function y = biased(y, b)
if ~isempty(b), y += reshape(double(b), 1, 1, []); end
end

function check_conv(type, window, stride, pad, dilate, groups, has_bias, shape, count)
f = [];
if ~isempty(window), f = randn([window, shape(3) / groups, count], type); end
x = randn(shape, type);
b = randn(has_bias, count, type);
check(@vl_nnconv, {x, f, b}, {'stride', stride, 'PAD', pad, 'Dilate', dilate}, ...
      by_convn(x, f, b, stride, pad, dilate));
end

function check_convt(type, window, upsample, crop, groups, has_bias)
x = randn(5, 6, 4, 2, type);
f = randn([window, 3, 4], type);
b = randn(3 * groups, has_bias, type);
check(@vl_nnconvt, {x, f, b}, {'upsample', upsample, 'CROP', crop, 'numGroups', groups}, ...
      transposed_by_convn(x, f, b, upsample, crop, groups));
end

function check(layer, inputs, options, wanted)
type = class(inputs{1});
what = sprintf('%s with F of %s and %s', func2str(layer), mat2str(size(inputs{2})), ...
               mat2str([options{2:2:end}]));
expect_close(layer(inputs{:}, options{:}), wanted, type, what);
dzdy = randn(size(wanted), type);
[derivatives{1:3}] = layer(inputs{:}, dzdy, options{:});
exact = cellfun(@double, inputs, 'UniformOutput', false);
is_nothing = @(v) size_equal(v, []) && isa(v, type);
flags = {'NoDerData', 'noderfilters', 'NODERBIASES'};
for i = 1:3
  if isempty(inputs{i})
    assert(is_nothing(derivatives{i}), 'derivative %d of %s is not empty', i, what);
    continue
  end
  assert(size_equal(derivatives{i}, inputs{i}), 'derivative %d of %s has the wrong size', i, what);
  expect_derivative(@(v) layer(exact{1:i - 1}, v, exact{i + 1:end}, options{:}), inputs{i}, ...
                    dzdy, derivatives{i}, 1, sprintf('derivative %d of %s', i, what));
  [alone{1:3}] = layer(inputs{:}, dzdy, options{:}, flags{(1:3) ~= i});
  expect_close(alone{i}, double(derivatives{i}), type, what);
  assert(all(cellfun(is_nothing, alone((1:3) ~= i))), 'a NoDer flag is ignored by %s', what);
end
end

function check_shapes()
assert(vl_nnconv([1 2; 3 4], [10 1], []), [12; 34]);
assert(vl_nnconv(1:4, eye(1), int8([]), 'Stride', 3, 'stride', 2.9), [1 3]);
assert(vl_nnconv(single(2), [], single(1)), single(3));
assert(size(vl_nnconv(ones(3, 3, 2, 0), ones(2, 2, 2, 5), ones(5, 1))), [2 2 5 0]);
[dx, df, db] = vl_nnconv(ones(3, 3, 2, 0), ones(2, 2, 2, 5), ones(1, 5), ones(2, 2, 5, 0));
assert({dx, df, db}, {ones(3, 3, 2, 0), zeros(2, 2, 2, 5), zeros(1, 5)});
[dx, ~, db] = vl_nnconv(ones(1, 1, 1, 2, 3), ones(1, 1, 1, 2), ones(1, 1, 1, 1, 2), ones(1, 1, 2, 6));
assert({dx, db}, {2 * ones(1, 1, 1, 6), 6 * ones(1, 1, 1, 1, 2)});
end
