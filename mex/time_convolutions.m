% The Octave side of scripts/bench-cpu. The first line of input lists the layers; for it and for
% each later line, this prints the seconds that vl_nnconv takes on each.
1;

function given = call_of(row)
  x = randn(row(4:-1:1)', 'single');
  f = randn(row(8:-1:5)', 'single');
  given = {x, f, [], 'Stride', row(9), 'Pad', row(10)};
  if row(11) > 0
    dzdy = randn(size(vl_nnconv(given{:})), 'single');
    given = [given(1:3), {dzdy}, given(4:end), {'NoDerFilters', 'NoDerData'}(row(11))];
  end
end

function seconds = time_call(given, outputs)
  results = cell(1, outputs);
  start = tic;
  [results{:}] = vl_nnconv(given{:});
  seconds = toc(start);
end

% Not fgetl, which waits for the line after.
function line = next_line()
  line = '';
  while ~isempty(letter = fread(stdin, 1, '*char')) && letter ~= "\n"
    line(end + 1) = letter;
  end
end

rows = reshape(sscanf(next_line(), '%d'), 11, []);
calls = cellfun(@call_of, num2cell(rows, 1), 'UniformOutput', false);
do
  printf('%s\n', sprintf('%.9f ', cellfun(@time_call, calls, num2cell(1 + (rows(11, :) > 0)))));
  fflush(stdout);
until isempty(next_line())
