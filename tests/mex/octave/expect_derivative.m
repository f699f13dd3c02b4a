function expect_derivative(forward, at, dzdy, derivative, step, what)
% Holds a derivative against central differences in double, along random directions.
type = class(derivative);
assert(isa(at, type) && numel(derivative) == numel(at), '%s has the wrong size or class', what);
for trial = 1:3
  direction = 2 * rand(size(at)) - 1;
  change = forward(double(at) + step * direction) - forward(double(at) - step * direction);
  wanted = dot(change(:), double(dzdy(:))) / (2 * step);
  terms = double(derivative(:)) .* direction(:);
  assert(abs(sum(terms) - wanted) <= (32 * eps(type) + 1e-8) * sum(abs(terms)), ...
         '%s gives %.9g, and differences %.9g, in %s', what, sum(terms), wanted, type);
end
end
