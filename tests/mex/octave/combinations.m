function cases = combinations(varargin)
% Every way to take one value from each cell array, as the columns of a cell array.
picks = cellfun(@(values) 1:numel(values), varargin, 'UniformOutput', false);
[picks{:}] = ndgrid(picks{:});
cases = cellfun(@(values, pick) values(pick(:)'), varargin, picks, 'UniformOutput', false);
cases = vertcat(cases{:});
end
