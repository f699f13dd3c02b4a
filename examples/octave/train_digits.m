function accuracy = train_digits(seed)
%TRAIN_DIGITS  Trains a small network on handwritten digits with dnnshim's MEX functions.
%   ACCURACY = TRAIN_DIGITS(SEED) returns the percentage of unseen images that it gets right.
%
%     octave --path build/dnnshim/mex --path examples/octave --eval train_digits
%
%   It runs on the CPU, or on the GPU with DNNSHIM_DEVICE=cuda.
if nargin < 1, seed = 1; end
rand('state', seed);
[images, labels] = read_digits();
unseen = mod(1:numel(labels), 5) == 0;
fprintf('training on %d images, testing on %d others\n', nnz(~unseen), nnz(unseen));

halve = layer('pool', {}, {'Stride', 2});
net = [block(1, 16), block(16, 32), halve, block(32, 64), halve, scores(64)];
net = train(net, images(:, :, :, ~unseen), labels(~unseen));

x = forward(net, images(:, :, :, unseen), false);
[~, predicted] = max(squeeze(x{end}));
percent = 100 * mean(predicted == labels(unseen));
fprintf('test accuracy: %.1f%%\n', percent);
if nargout > 0, accuracy = percent; end
end

function [images, labels] = read_digits()
file = fullfile(fileparts(mfilename('fullpath')), '..', 'digits', 'digits.txt');
lines = char(regexp(fileread(file), '^\d \w{64}', 'match', 'lineanchors'));
[~, values] = ismember(lines, '0123456789abcdefg');
labels = values(:, 1)';
images = permute(reshape(single(values(:, 3:end)' - 1) / 16, 8, 8, 1, []), [2 1 3 4]);
end

function l = layer(kind, weights, options)
l = struct('kind', kind, 'weights', {weights}, 'options', {options}, ...
           'velocity', {{0, 0}}, 'moments', []);
end

function f = filters(side, inputs, outputs, fan_in)
f = (2 * rand(side, side, inputs, outputs, 'single') - 1) / sqrt(fan_in);
end

function layers = block(inputs, outputs)
layers = [layer('conv', {filters(3, inputs, outputs, 9 * inputs), []}, {'Pad', 1}), ...
          layer('bnorm', {ones(outputs, 1, 'single'), zeros(outputs, 1, 'single')}, {}), ...
          layer('relu', {}, {})];
end

% One score per class from the 2 x 2 cells that are left. Cropped to its middle cell, a transposed
% convolution is such a sum too.
function l = scores(inputs)
l = layer('convt', {filters(2, 10, inputs, 4 * inputs), zeros(10, 1, 'single')}, {'Crop', 1});
end

% x{i} is the input of layer i.
function [x, net] = forward(net, images, training)
x = {images};
for i = 1:numel(net)
  l = net(i);
  switch l.kind
    case 'conv', x{i + 1} = vl_nnconv(x{i}, l.weights{:}, l.options{:});
    case 'convt', x{i + 1} = vl_nnconvt(x{i}, l.weights{:}, l.options{:});
    case 'pool', x{i + 1} = vl_nnpool(x{i}, 2, l.options{:});
    case 'relu', x{i + 1} = max(x{i}, 0);
    case 'bnorm'
      if training
        [x{i + 1}, moments] = vl_nnbnorm(x{i}, l.weights{:});
        if isempty(l.moments), l.moments = moments; end
        net(i).moments = 0.9 * l.moments + 0.1 * moments;
      else
        x{i + 1} = vl_nnbnorm(x{i}, l.weights{:}, 'Moments', l.moments);
      end
  end
end
end

% One step of gradient descent with momentum. dz already holds the learning rate.
function net = learn(net, x, dz)
for i = numel(net):-1:1
  l = net(i);
  dw = cell(size(l.weights));
  switch l.kind
    case 'conv', [dz, dw{:}] = vl_nnconv(x{i}, l.weights{:}, dz, l.options{:});
    case 'convt', [dz, dw{:}] = vl_nnconvt(x{i}, l.weights{:}, dz, l.options{:});
    case 'pool', dz = vl_nnpool(x{i}, 2, dz, l.options{:});
    case 'relu', dz = dz .* (x{i} > 0);
    case 'bnorm', [dz, dw{:}] = vl_nnbnorm(x{i}, l.weights{:}, dz);
  end
  for k = 1:numel(dw)
    net(i).velocity{k} = 0.9 * l.velocity{k} + dw{k};
    net(i).weights{k} = l.weights{k} - net(i).velocity{k};
  end
end
end

function net = train(net, images, labels)
epochs = 10;
batch = 32;
start = tic;
for epoch = 1:epochs
  rate = 0.05 * (epochs - epoch + 1) / epochs;
  order = randperm(numel(labels));
  batches = reshape(order(1:end - mod(end, batch)), batch, []);
  loss = 0;
  for chosen = batches
    [x, net] = forward(net, images(:, :, :, chosen), true);
    chances = exp(x{end} - max(x{end}, [], 3));
    chances = chances ./ sum(chances, 3);
    truth = reshape((1:10)' == labels(chosen), size(chances));
    loss = loss - sum(log(chances(truth)));
    net = learn(net, x, (chances - truth) * rate / batch);
  end
  fprintf('epoch %2d/%d  loss %.4f  %4.1f s\n', epoch, epochs, loss / numel(batches), toc(start));
end
end
