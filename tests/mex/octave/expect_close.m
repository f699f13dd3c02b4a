function expect_close(got, wanted, type, what)
% The tolerance is relative to the largest value wanted.
tolerance = 32 * eps(type);
assert(isa(got, type), '%s is %s', what, class(got));
assert(size_equal(got, wanted), '%s has the size %s', what, sprintf('%d ', size(got)));
worst = norm(double(got(:)) - wanted(:), Inf);
assert(worst <= tolerance * norm(wanted(:), Inf), '%s is off by %g in %s', what, worst, type);
end
