#include "core/base/spelling.h"

#include "tests/core/support.h"

namespace longtail {
namespace {

TEST(Spelling, ASlipIsToldFromAnotherName) {
  for (const char* slip : {"Home", "hoem", "hom", "homes", "hime"}) {
    EXPECT_TRUE(IsMisspelling(slip, "home")) << slip;
  }
  for (const char* other : {"home", "cart", "homepage", "home2"}) {
    EXPECT_FALSE(IsMisspelling(other, "home")) << other;
  }
  EXPECT_TRUE(IsMisspelling("prodcut_pag", "product_page"));
}

}  // namespace
}  // namespace longtail
