#pragma once

#include <string>

#include "longtail/v1/recommender.pb.h"

namespace longtail {

// A decision's first slot as one of Vowpal Wabbit's --cb_adf examples, with the blank line that
// ends it. The cost is minus the reward. Bytes that mean something in that format are written as
// %XX.
std::string ToVowpal(const v1::Decision& decision);

}  // namespace longtail
