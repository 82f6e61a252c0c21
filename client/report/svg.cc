#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "absl/strings/str_format.h"
#include "client/report/report.h"
#include "core/base/status.h"

namespace longtail {
namespace {

using absl::StrAppendFormat;

constexpr double kLeft = 70;
constexpr double kRight = 510;
constexpr double kTop = 40;
constexpr double kBottom = 300;
constexpr double kLegendRow = 18;
constexpr std::array kColors = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                "#56b4e9", "#000000", "#882255", "#999933", "#777777"};

// Maps values to pixels, over a range widened to round ticks.
class Axis {
 public:
  Axis(const std::vector<double>& values, double from, double to) : from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    const double rough = (most > least ? most - least : std::max(std::abs(most), 1.0)) / 5;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    step_ = decade;
    for (const double multiple : {2, 5, 10}) step_ = step_ < rough ? multiple * decade : step_;
    first_ = std::floor(least / step_);
    steps_ = std::max(1, static_cast<int>(std::ceil((most / step_) - 1e-9) - first_));
  }

  double operator()(double value) const {
    return from_ + (((value / step_) - first_) / steps_ * (to_ - from_));
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (int i = 0; i <= steps_; ++i) ticks.push_back(((first_ + i) * step_) + 0.0);
    return ticks;
  }

 private:
  double from_;
  double to_;
  double step_;
  double first_;
  int steps_;
};

void DrawFrame(const Chart& chart, const Axis& x, const Axis& y, std::string& svg) {
  StrAppendFormat(&svg, R"(<text x="%g" y="22" font-size="14" font-weight="bold">%s</text>)", kLeft,
                  EscapeMarkup(chart.title));
  for (const double tick : y.Ticks()) {
    StrAppendFormat(
        &svg,
        R"(<path d="M%g %.1fH%g" stroke="#dde2e8"/><text x="%g" y="%.1f" text-anchor="end">%g</text>)",
        kLeft, y(tick), kRight, kLeft - 6, y(tick) + 4, tick);
  }
  for (const double tick : chart.bars ? std::vector<double>() : x.Ticks()) {
    StrAppendFormat(&svg, R"(<text x="%.1f" y="%g" text-anchor="middle">%g</text>)", x(tick),
                    kBottom + 18, tick);
  }
  StrAppendFormat(&svg, R"(<text x="%g" y="%g" text-anchor="middle">%s</text>)",
                  (kLeft + kRight) / 2, kBottom + 38, EscapeMarkup(chart.x_label));
  StrAppendFormat(
      &svg,
      R"svg(<text transform="translate(16 %g) rotate(-90)" text-anchor="middle">%s</text>)svg",
      (kTop + kBottom) / 2, EscapeMarkup(chart.y_label));
}

void DrawWhisker(double x, const Interval& value, const Axis& y, const char* color,
                 std::string& svg) {
  StrAppendFormat(&svg, R"(<path d="M%.1f %.1fV%.1f" stroke="%s"/>)", x, y(value.low()),
                  y(value.high()), color);
}

void DrawLine(const Chart::Series& series, const Axis& x, const Axis& y, const char* color,
              std::string& svg) {
  constexpr size_t kMostDots = 15;
  svg += R"(<polyline fill="none" stroke-width="2" points=")";
  for (const Chart::Point& point : series.points) {
    StrAppendFormat(&svg, "%.1f,%.1f ", x(point.x), y(point.y.mean));
  }
  StrAppendFormat(&svg, R"(" stroke="%s"/>)", color);
  if (series.points.size() > kMostDots) return;
  for (const Chart::Point& point : series.points) {
    StrAppendFormat(&svg, R"(<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>)", x(point.x),
                    y(point.y.mean), color);
    DrawWhisker(x(point.x), point.y, y, color, svg);
  }
}

void DrawBar(const Interval& value, size_t place, size_t count, const Axis& y, const char* color,
             std::string& svg) {
  const double width = (kRight - kLeft) / static_cast<double>(count);
  const double middle = kLeft + (width * (static_cast<double>(place) + 0.5));
  StrAppendFormat(&svg, R"(<path d="M%.1f %.1fV%.1f" stroke-width="%.1f" stroke="%s"/>)", middle,
                  y(0), y(value.mean), 0.7 * width, color);
  DrawWhisker(middle, value, y, "#1c2430", svg);
}

}  // namespace

std::string ToSvg(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  size_t longest_name = 0;
  for (const Chart::Series& series : chart.series) {
    longest_name = std::max(longest_name, series.name.size());
    for (const Chart::Point& point : series.points) {
      xs.push_back(point.x);
      ys.insert(ys.end(), {point.y.low(), point.y.high(), chart.bars ? 0 : point.y.mean});
    }
  }
  if (xs.empty()) return "";
  const Axis x(xs, kLeft, kRight);
  const Axis y(ys, kBottom, kTop);
  const double width = kRight + 60 + (7 * static_cast<double>(longest_name));
  const double height =
      std::max(kBottom + 50, kTop + (kLegendRow * static_cast<double>(chart.series.size() + 1)));
  std::string svg = absl::StrFormat(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%1$g" height="%2$g" viewBox="0 0 %1$g %2$g" font-family="sans-serif" font-size="12" fill="#1c2430">)"
      R"(<title>%3$s</title><rect width="100%%" height="100%%" fill="#fff"/>)",
      width, height, EscapeMarkup(chart.title));
  DrawFrame(chart, x, y, svg);
  for (size_t s = 0; s < chart.series.size(); ++s) {
    const Chart::Series& series = chart.series[s];
    const char* color = kColors[s % kColors.size()];
    svg += "\n";
    chart.bars ? DrawBar(series.points[0].y, s, chart.series.size(), y, color, svg)
               : DrawLine(series, x, y, color, svg);
    const double row = kTop + (kLegendRow * static_cast<double>(s));
    StrAppendFormat(
        &svg,
        R"(<rect x="%g" y="%g" width="12" height="12" fill="%s"/><text x="%g" y="%g">%s</text>)",
        kRight + 24, row, color, kRight + 42, row + 10, EscapeMarkup(series.name));
  }
  return svg + "\n</svg>\n";
}

}  // namespace longtail
