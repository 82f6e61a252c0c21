#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/moments.h"

// What a command found, in a form that can be printed or made into a page.
namespace longtail {

// The first row names the columns, and the first column the rows.
struct Grid {
  std::string title;
  std::vector<std::vector<std::string>> rows;
};

struct Chart {
  struct Point {
    double x = 0;
    Interval y;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  bool bars = false;  // If so, each series is one bar, from its only point.
};

struct Report {
  std::string title;
  std::vector<std::string> notes;
  std::vector<Grid> grids;
  std::vector<Chart> charts;
};

// With three significant digits or more, and the margin if there is one: "0.0421 ± 0.0030".
std::string Show(double value);
std::string Show(const Interval& value);

// For a terminal: control characters are escaped, and there are no charts.
std::string ToText(const Grid& grid);
std::string ToText(const Report& report);
std::string Printable(std::string_view text);

// They fetch nothing and run no script.
std::string ToSvg(const Chart& chart);
std::string ToHtml(const Report& report);
std::string EscapeMarkup(std::string_view text);

}  // namespace longtail
