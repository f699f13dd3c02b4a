function padded = with_border(x, pad, value)
% pad is [top bottom left right].
padded = repmat(value, size(x, 1:4) + [pad(1) + pad(2), pad(3) + pad(4), 0, 0]);
padded(pad(1) + (1:rows(x)), pad(3) + (1:columns(x)), :, :) = x;
end
