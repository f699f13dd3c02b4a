function expect_close(got, wanted, type, what, tolerance)
% The tolerance is relative to the largest value wanted.
if nargin < 5, tolerance = 32 * eps(type); end
assert(isa(got, type), '%s is %s', what, class(got));
assert(isequal(size(got), size(wanted)), '%s has the size %s', what, mat2str(size(got)));
worst = norm(double(got(:)) - wanted(:), Inf);
assert(worst <= tolerance * norm(wanted(:), Inf), '%s is off by %g in %s', what, worst, type);
end
