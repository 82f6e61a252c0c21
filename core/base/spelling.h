#pragma once

#include <string_view>

namespace longtail {

// Whether one name could be a slip for the other: they differ in letter case, and by a letter that
// is added, missing, wrong or swapped with the next (two, in a long name). Names that differ in
// their digits, as "row1" and "row2" do, are taken to be meant.
bool IsMisspelling(std::string_view a, std::string_view b);

}  // namespace longtail
