#include "absl/strings/str_replace.h"
#include "client/report/report.h"
#include "core/base/status.h"

namespace longtail {
namespace {

constexpr absl::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin-top: 2rem }
p { margin: .2rem 0; color: #4a5565 }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #dde2e8; text-align: left; white-space: nowrap }
svg { max-width: 100%; height: auto; margin-top: 2rem }
</style>
)";

std::string Tag(absl::string_view name, std::string_view text) {
  return absl::StrCat("<", name, ">", EscapeMarkup(text), "</", name, ">");
}

}  // namespace

std::string EscapeMarkup(std::string_view text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string ToHtml(const Report& report) {
  std::string html =
      absl::StrCat(kHead, Tag("title", report.title), "\n", Tag("h1", report.title), "\n");
  for (const std::string& note : report.notes) absl::StrAppend(&html, Tag("p", note), "\n");
  for (const Grid& grid : report.grids) {
    absl::StrAppend(&html, Tag("h2", grid.title), "<div><table>\n");
    for (const auto& row : grid.rows) {
      html += "<tr>";
      for (const std::string& cell : row) html += Tag(&row == grid.rows.data() ? "th" : "td", cell);
      html += "</tr>\n";
    }
    html += "</table></div>\n";
  }
  for (const Chart& chart : report.charts) html += ToSvg(chart);
  return html + "</html>\n";
}

}  // namespace longtail
