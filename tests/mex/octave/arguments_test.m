function arguments_test()
% Bad arguments raise errors that name them, and the next call works. Also the help and Verbose.
x = ones(4, 5, 2, 3);
f = ones(3, 3, 2, 2);
b = [1 1];
calls = {@vl_nnconv, {x, f, b, ones(2, 3, 2, 3)}, {'X', 'F', 'B', 'DZDY'}
         @vl_nnconvt, {x, f, b, ones(6, 7, 2, 3)}, {'X', 'F', 'B', 'DZDY'}
         @vl_nnpool, {x, 2, ones(3, 4, 2, 3)}, {'X', 'POOL', 'DZDY'}
         @vl_nnbnorm, {x, b, b, x}, {'X', 'G', 'B', 'DZDY'}};
spoilers = {@int32, 'wrongClass', 'int32'
            @logical, 'wrongClass', 'logical'
            @num2cell, 'wrongClass', 'cell'
            @(v) struct(), 'wrongClass', 'struct'
            @(v) @sin, 'wrongClass', 'function_handle'
            @single, 'wrongClass', 'single'
            @(v) v + 1i, 'complex', 'complex'
            @(v) sparse(v(:, :)), 'sparse', 'sparse'};
for call = calls'
  [layer, good, names] = call{:};
  before = layer(good{:});
  for i = 1:numel(good)
    for spoiler = spoilers'
      bad = good;
      bad{i} = spoiler{1}(good{i});
      raises(spoiler{2}, {[names{i} ' is'], spoiler{3}}, layer, bad{:});
    end
  end
  raises('wrongShape', {'DZDY is 1x1x1x1'}, layer, good{1:end - 1}, 1);
  raises('wrongShape', {'DZDY is 0x0x1x1'}, layer, good{1:end - 1}, []);
  raises('unknownOption', {'''Strid''', 'Verbose'}, layer, good{:}, 'Strid', 1);
  raises('unknownOption', {'%s%n'}, layer, good{:}, '%s%n');
  raises('wrongClass', {'option''s name', 'double'}, layer, good{:}, 3);
  raises('badValue', {'option''s name'}, layer, good{:}, repmat('a', 1, 1e6));
  raises('badValue', {'option''s name'}, layer, good{:}, ['CuDNN' char(0)]);
  raises('wrongCount', {'Device needs a value'}, layer, good{:}, 'Device');
  raises('wrongCount', {'too few', names{2}}, layer, x);
  raises('wrongCount', {'too many outputs'}, @take_five, layer, good{:});
  raises('badArgument', {'tpu', 'cuda'}, layer, good{:}, 'Device', 'tpu');
  assert(layer(good{:}, 'nocudnn', 'CUDNN', 'device', 'CPU'), before);
  assert(strfind(evalc('layer(good{:}, ''verbose'');'), [func2str(layer) ': CPU: ']), 1);
  assert(~isempty(strfind(get_help_text(func2str(layer)), 'DZDY')));
end

for value = {0, -1, NaN, Inf, 2^31, [1 0]}
  raises('badValue', {'Stride'}, @vl_nnconv, x, f, b, 'Stride', value{1});
  raises('badValue', {'Upsample'}, @vl_nnconvt, x, f, b, 'Upsample', value{1});
  raises('badValue', {'POOL'}, @vl_nnpool, x, value{1});
end
raises('wrongClass', {'Stride is single'}, @vl_nnconv, x, f, b, 'Stride', single(2));
raises('wrongShape', {'Pad has 2 elements'}, @vl_nnconv, x, f, b, 'Pad', [1 1]);
raises('badValue', {'Pad', '-1'}, @vl_nnconv, x, f, b, 'Pad', -1);
raises('wrongShape', {'F has a depth of 3', '2 channels'}, @vl_nnconv, x, ones(1, 1, 3), []);
raises('wrongShape', {'3 filters', '2 groups'}, @vl_nnconv, x, ones(1, 1, 1, 3), []);
raises('wrongShape', {'F covers 5x5', '4x5'}, @vl_nnconv, x, f, b, 'Dilate', 2);
raises('wrongShape', {'B has 3 elements', '2'}, @vl_nnconv, x, f, 1:3);
raises('badValue', {'Dilate', 'F is empty'}, @vl_nnconv, x, [], b, 'Dilate', 2);
raises('badValue', {'CudnnWorkSpaceLimit'}, @vl_nnconv, x, f, b, 'CudnnWorkspaceLimit', -1);
assert(vl_nnconv(x, f, b, 'CudnnWorkspaceLimit', Inf), vl_nnconv(x, f, b, 'CudnnWorkspaceLimit', 0));
raises('badArgument', {'2^53'}, @vl_nnconv, x, f, b, 'Pad', 2^31 - 1);
raises('outOfMemory', {'out of memory'}, @vl_nnconv, x, f, b, 'Pad', 2^23);
raises('wrongShape', {'X is 0x3x1x1'}, @vl_nnconv, ones(0, 3), 1, [], 'Pad', 1);
raises('wrongShape', {'F is empty'}, @vl_nnconvt, x, [], []);
raises('wrongShape', {'F has 1 on its fourth axis'}, @vl_nnconvt, x, 1, []);
raises('wrongShape', {'NumGroups is 3'}, @vl_nnconvt, x, f, [], 'NumGroups', 3);
raises('wrongShape', {'Crop', '6x7'}, @vl_nnconvt, x, f, b, 'Crop', 9);
raises('badValue', {'Upsample'}, @vl_nnconvt, zeros(2^40, 1, 1, 0), 1, [], 'Upsample', 2^30);
raises('badValue', {'Method', 'min'}, @vl_nnpool, x, 2, 'Method', 'min');
raises('wrongClass', {'Method is double'}, @vl_nnpool, x, 2, 'Method', 1);
raises('badValue', {'Pad', 'POOL'}, @vl_nnpool, x, 2, 'Pad', [0 0 0 2]);
raises('wrongShape', {'POOL covers 5x5'}, @vl_nnpool, x, 5);
raises('wrongShape', {'G has 0 elements'}, @vl_nnbnorm, x, [], b);
raises('wrongShape', {'Moments has 0 elements', '4'}, @vl_nnbnorm, x, b, b, 'Moments', []);
raises('wrongClass', {'Moments is single'}, @vl_nnbnorm, x, b, b, 'Moments', single([b; b]));
raises('badValue', {'Epsilon'}, @vl_nnbnorm, x, b, b, 'Epsilon', -1);

raises('wrongShape', {'PARAM has 3 elements', 'KAPPA'}, @vl_nnnormalize, x, [5 1 1]);
raises('badValue', {'PARAM', 'window of 0'}, @vl_nnnormalize, x, [0 1 1 1]);
raises('badValue', {'PARAM', 'nan'}, @vl_nnnormalize, x, [5 NaN 1 1]);
raises('wrongShape', {'DZDY is 3x3x2x2'}, @vl_nnnormalize, x, [5 1 1 1], f);
raises('wrongShape', {'GRID is 3x3x2x2', '2 x Ho'}, @vl_nnbilinearsampler, x, f);
raises('wrongShape', {'4 grids', '3 images'}, @vl_nnbilinearsampler, x, ones(2, 1, 1, 4));
raises('wrongShape', {'DZDY', '1x1x2x3'}, @vl_nnbilinearsampler, x, ones(2, 1, 1, 3), x);
raises('wrongShape', {'ROIS is 4x1x1x1', '5 x K'}, @vl_nnroipool, x, ones(4, 1));
raises('badValue', {'region 2 of ROIS', 'NaN'}, @vl_nnroipool, x, [1 1 1 2 2; NaN 1 1 2 2]');
raises('badValue', {'region 1 of ROIS', 'Inf'}, @vl_nnroipool, x, [1 1 1 Inf 2]);
raises('wrongShape', {'Transform has 4'}, @vl_nnroipool, x, ones(5, 1), 'Transform', eye(2) + 0);
raises('wrongShape', {'DZDY', '1x1x2x1'}, @vl_nnroipool, x, ones(5, 1), x);
raises('wrongShape', {'B has 2 elements', '120'}, @vl_taccummex, 1, x, 1, b);
raises('wrongShape', {'ALPHA has 2 elements'}, @vl_taccummex, b, x, 1, x);
raises('wrongClass', {'InPlace', 'gpuArray'}, @vl_taccummex, 1, x, 1, x, 'inplace');
end

function take_five(layer, varargin)
[outputs{1:5}] = layer(varargin{:});
end

function raises(problem, words, layer, varargin)
try
  layer(varargin{:});
catch failure
  assert(strcmp(failure.identifier, ['dnnshim:' problem]) && ...
         all(cellfun(@(word) any(strfind(failure.message, word)), words)), ...
         'expected %s with "%s", but got %s: %s', problem, strjoin(words, '", "'), ...
         failure.identifier, failure.message);
  return
end
error('%s raised no %s about %s', func2str(layer), problem, words{1});
end
