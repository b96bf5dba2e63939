#pragma once

// What all parts of the page use: escaped text, and the style sheet.

#include <string>
#include <string_view>

#include "papiary/profile/detail/output/readable.hpp"

namespace papiary::detail::html {

// For an element, or an attribute in double quotes.
inline std::string text(std::string_view raw) {
  std::string escaped;
  for (const char c : raw) {
    switch (c) {
        // clang-format off
      case '&': escaped += "&amp;";  break;
      case '<': escaped += "&lt;";   break;
      case '>': escaped += "&gt;";   break;
      case '"': escaped += "&quot;"; break;
      default:  escaped += c;
        // clang-format on
    }
  }
  return escaped;
}

// As a length in CSS.
inline std::string length(double share) { return fixed(share > 0 ? 100 * share : 0, 2) + '%'; }

// The policy forbids the page to run or load anything.
inline constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.5 system-ui, sans-serif; color: #1d232b; background: #fff; margin: 20px 28px }
h1 { font-size: 22px; margin: 0 }
h2 { font-size: 16px; margin: 22px 0 6px }
h2 small, dt, .head, .notes, i { color: #5b6673; font-weight: normal }
p, ul { margin: 4px 0; overflow-wrap: anywhere }
dl { display: flex; flex-wrap: wrap; gap: 4px 28px; margin: 8px 0 }
dt { font-size: 12px }
dd { margin: 0; overflow-wrap: anywhere }
.problems { background: #fdf0ec; border-left: 4px solid #c9452a; padding: 6px 12px 6px 30px }
.flames { position: relative }
.flames a { position: absolute; box-sizing: border-box; height: 22px; text-indent: 4px;
  font-size: 12px; line-height: 21px; color: inherit; text-decoration: none; overflow: hidden;
  white-space: nowrap; text-overflow: ellipsis; box-shadow: inset -1px -1px #fff }
.flames a:hover { filter: brightness(.9) }
.sheet { overflow-x: auto; font: 13px/22px ui-monospace, monospace }
.sheet > div { min-width: min-content }
.row { display: flex; gap: 2ch; border-bottom: 1px solid #edf0f3 }
.row:hover { background: #f3f6fa }
.row:target { background: #fff3c4 }
.head { border-color: #b8c0ca; align-items: end }
.name { flex: 1 1 0; min-width: 40ch; max-width: var(--names); box-sizing: border-box;
  overflow-wrap: anywhere; padding-left: calc(var(--depth, 0) * 2ch + 2ch) }
.cells { white-space: pre }
summary { cursor: pointer }
summary .name::before { content: "+"; display: inline-block; width: 2ch; margin-left: -2ch }
[open] > summary .name::before { content: "\2212" }
.bar { flex: none; position: relative; width: 16vw }
.row:not(.head) .bar { background: linear-gradient(#f1f3f6 0 0) 0 6px / 100% 10px no-repeat }
.bar b { position: absolute; top: 6px; height: 10px; min-width: 1px; background: #f0a35e }
.bar .mark { top: 3px; height: 16px; background: #1d232b }
</style>
)";

}  // namespace papiary::detail::html
