// The file that takes the place of libnd4j's cuDNN folder, on a stand-in for libnd4j.
#include <gtest/gtest.h>

#include <cmath>

#include "ops/declarable/OpRegistrator.h"

namespace dnnshim::test {
namespace {

template <class T>
sd::NDArray array(std::vector<T>& values, const nd4j::Ints& extents) {
  return {values.data(), nd4j::ShapeInfo::packed(DataType<T>::value, extents)};
}

sd::ops::platforms::PlatformHelper& helper(const char* op) {
  return *sd::ops::OpRegistrator::getInstance().helpers.at(op);
}

TEST(Nd4jHelpers, EveryOpIsRegistered) {
  for (size_t i = 0; dnnshimNd4jGetOpName(i) != nullptr; ++i)
    EXPECT_NO_THROW(helper(dnnshimNd4jGetOpName(i)));
}

TEST(Nd4jHelpers, RunACallOrDeclineIt) {
  std::vector<float> cells{1, 2, 3, 4}, biases{10, 20}, sums(4);
  std::vector<int32_t> integers(4);
  sd::NDArray x = array(cells, {1, 2, 2}), b = array(biases, {2}), y = array(sums, {1, 2, 2}),
              other = array(integers, {1, 2, 2});
  sd::graph::Context block{{&x, &b, nullptr}, {&y}, {}, {}, {true}};
  ASSERT_TRUE(helper("biasadd").isUsable(block));
  EXPECT_EQ(y.writes, 0);
  EXPECT_EQ(helper("biasadd").invokeHelper(block), 0);
  EXPECT_EQ(sums, (std::vector<float>{11, 12, 23, 24}));
  EXPECT_EQ(y.writes, 1);
  block.inputs[0] = &other;
  EXPECT_FALSE(helper("biasadd").isUsable(block));
}

TEST(Nd4jHelpers, PassIntegerArrays) {
  std::vector<float> even(2), loss(1);
  std::vector<int32_t> label{0};
  std::vector<int64_t> one{1};
  sd::NDArray labels = array(label, {1, 1}), logits = array(even, {1, 1, 2}),
              length = array(one, {1}), losses = array(loss, {1});
  sd::graph::Context block{{&labels, &logits, &length, &length}, {&losses}, {1}};
  ASSERT_TRUE(helper("ctc_loss").isUsable(block));
  helper("ctc_loss").invokeHelper(block);
  EXPECT_FLOAT_EQ(loss[0], std::log(2.0F));
}

}  // namespace
}  // namespace dnnshim::test
