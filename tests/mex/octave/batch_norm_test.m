function batch_norm_test()
% vl_nnbnorm against its formulas and finite differences.
randn('state', 3);
rand('state', 3);
cases = combinations({'single', 'double'}, {[5 4 3 2], [1 1 7 9], [6 5 1 1], [40 40 2 6]}, ...
                     {[], 0, 0.3});
for c = cases
  check(c{:});
end
[~, moments] = vl_nnbnorm(single(1e4 + [-1 1 -1 1]), single(1), single(0), 'Epsilon', 0);
assert(moments, single([1e4 1]), -1e-6);
assert(vl_nnbnorm(single(3e30), single(2), single(1), 'Moments', single([0 1e30])), single(7), -1e-6);
[y, moments] = vl_nnbnorm(ones(2, 2, 1, 0), 1, 0, 'Epsilon', 4);
assert({y, moments}, {ones(2, 2, 1, 0), [0 2]});
fprintf('%d cases agree\n', columns(cases));
end

function check(type, shape, epsilon)
options = {'epsilon', epsilon};
if isempty(epsilon), [options, epsilon] = deal({}, 1e-4); end
what = sprintf('%s with epsilon %g', mat2str(shape), epsilon);
inputs = {1 + randn(shape, type), randn(1, shape(3), type), randn(1, 1, shape(3), type)};
exact = cellfun(@double, inputs, 'UniformOutput', false);
[x, g, b] = deal(exact{1}, reshape(exact{2}, 1, 1, []), exact{3});
average = @(v) mean(mean(mean(v, 1), 2), 4);
mu = average(x);
sigma = sqrt(average((x - mu) .^ 2) + epsilon);

[y, moments] = vl_nnbnorm(inputs{:}, options{:});
expect_close(y, g .* (x - mu) ./ sigma + b, type, ['Y of ' what]);
expect_close(moments, [mu(:), sigma(:)], type, ['the moments of ' what]);

dzdy = randn(shape, type);
[derivatives{1:3}] = vl_nnbnorm(inputs{:}, dzdy, options{:});
assert([size(derivatives{2}), size(derivatives{3})], [shape(3), 1, shape(3), 1]);
[again{1:4}] = vl_nnbnorm(inputs{:}, dzdy, options{:});
expect_close(again{4}, [mu(:), sigma(:)], type, ['the last output of ' what]);
for i = 1:3
  expect_derivative(@(v) vl_nnbnorm(exact{1:i - 1}, v, exact{i + 1:end}, options{:}), inputs{i}, ...
                    dzdy, derivatives{i}, 1e-5, sprintf('derivative %d of %s', i, what));
  expect_close(again{i}, double(derivatives{i}), type, ['with the moments, ' what]);
end

% Moments that are not the batch's go into the same formulas.
given = cast([randn(shape(3), 1), 0.5 + rand(shape(3), 1)], type);
sigma = reshape(double(given(:, 2)), 1, 1, []);
z = (x - reshape(double(given(:, 1)), 1, 1, [])) ./ sigma;
[y, moments] = vl_nnbnorm(inputs{:}, 'MOMENTS', given, options{:});
expect_close(y, g .* z + b, type, ['Y with given moments of ' what]);
[dzdx, dzdg, ~, last] = vl_nnbnorm(inputs{:}, dzdy, 'Moments', given, options{:});
assert({moments, last}, {given, given});
dzdy = double(dzdy);
expect_close(dzdx, g ./ sigma .* (dzdy - average(dzdy) - z .* average(dzdy .* z)), type, ...
             ['DZDX with given moments of ' what]);
expect_close(dzdg, average(dzdy .* z)(:) * numel(x) / shape(3), type, ...
             ['DZDG with given moments of ' what]);
end
