#include "core/base/kernels.h"
#include "tests/core/support.h"

namespace longtail {
namespace {

TEST(BoundsDeathTest, ARowPastAMatrixStopsTheProgram) {
  Matrix matrix(3, 20);
  EXPECT_EQ(matrix[2].size(), 32);
  EXPECT_DEATH(matrix[3], "check failed: a matrix has the row");
}

TEST(BoundsDeathTest, AKernelRefusesVectorsThatDoNotFit) {
  const std::vector<float> longer(5);
  std::vector<float> shorter(4);
  EXPECT_DEATH(Dot(longer, shorter), "check failed");
  EXPECT_DEATH(AddScaled(1, longer, shorter), "check failed");
}

TEST(BoundsDeathTest, TheStandardLibraryChecksItsIndices) {
  const std::vector<int> values(3);
  EXPECT_DEATH(std::ignore = values[3], "Assertion .* failed");
}

}  // namespace
}  // namespace longtail
