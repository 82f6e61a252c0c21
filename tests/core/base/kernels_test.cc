#include "core/base/kernels.h"

#include <cmath>

#include "tests/core/support.h"

namespace longtail {
namespace {

Matrix RandomMatrix(size_t rows, size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (size_t r = 0; r < rows; ++r) {
    std::ranges::copy(RandomVector(columns, random), matrix[r].begin());
  }
  return matrix;
}

TEST(Kernels, DotAndAddScaledMatchPlainLoopsAtEveryLength) {
  ForEachSimdTarget([] {
    Random random(1);
    for (size_t n = 0; n < 70; ++n) {
      const std::vector<float> a = RandomVector(n, random);
      const std::vector<float> b = RandomVector(n, random);
      std::vector<float> sum = b;
      AddScaled(0.5F, a, sum);
      double dot = 0;
      for (size_t i = 0; i < n; ++i) {
        dot += a[i] * b[i];
        EXPECT_NEAR(sum[i], b[i] + (0.5 * a[i]), 1e-6);
      }
      EXPECT_NEAR(Dot(a, b), dot, 1e-4);
    }
  });
}

TEST(Kernels, Log1pMatchesTheStandardOne) {
  ForEachSimdTarget([] {
    std::vector<float> values(64);
    for (size_t i = 1; i < values.size(); ++i) {
      values[i] = 1e-4F * std::pow(1.7F, static_cast<float>(i));
    }
    std::vector<float> logs = values;
    Log1p(logs);
    for (size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(logs[i], std::log1p(values[i]), 1e-4);
  });
}

TEST(Kernels, ProductsMatchPlainLoops) {
  ForEachSimdTarget([] {
    Random random(2);
    const Matrix a = RandomMatrix(7, 7, random);
    const Matrix b = RandomMatrix(7, 40, random);
    Matrix product(7, 40);
    Matrix transposed(7, 40);
    Multiply(a, b, product);
    MultiplyTransposed(a, b, transposed);
    std::vector<float> dots(product.rows());
    const std::vector<float> floors(product.stride(), -1);
    ClampAndWeigh(floors, floors, product, dots);
    EXPECT_NEAR(dots[1], Dot(floors, product[1]), 1e-4);
    for (size_t r = 0; r < 7; ++r) {
      for (size_t c = 0; c < 40; ++c) {
        double plain = 0;
        double flipped = 0;
        for (size_t k = 0; k < 7; ++k) {
          plain += a[r][k] * b[k][c];
          flipped += a[k][r] * b[k][c];
        }
        EXPECT_NEAR(product[r][c], std::max(plain, -1.0), 1e-4);
        EXPECT_NEAR(transposed[r][c], flipped, 1e-4);
      }
    }
  });
}

}  // namespace
}  // namespace longtail
