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
//
// Nothing scrolls sideways, so no number is cut and a print has every column. As a row gets narrow
// its bar gives way first, then a long name wraps, and then its groups of cells take more lines.
inline constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1d232b; --paper: #fff; --faint: #5b6673; --rule: #dfe3e8;
  --tint: #f1f4f8; --warm: #f0a35e; --alarm: #fdf0ec; --found: #fff3c4; print-color-adjust: exact }
@media screen and (prefers-color-scheme: dark) { :root { --ink: #e3e7ec; --paper: #161a20;
  --faint: #9ba6b3; --rule: #343c47; --tint: #222831; --warm: #d98a43; --alarm: #3a221c; --found: #4a4019 } }
body { font: 14px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); margin: 20px 24px }
h1 { font-size: 22px; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 16px; margin: 22px 0 6px; break-after: avoid }
h2 small, dt, .head, .notes, i { color: var(--faint); font-weight: normal }
p, ul { margin: 4px 0; overflow-wrap: anywhere }
dl { display: flex; flex-wrap: wrap; gap: 4px 28px; margin: 8px 0 }
dt { font-size: 12px }
dt, dd { margin: 0; overflow-wrap: anywhere }
.problems { background: var(--alarm); border-left: 4px solid #c9452a; padding: 6px 12px 6px 30px }
.verdict { background: var(--tint); border-left: 4px solid var(--warm); padding: 6px 12px; margin: 10px 0; font-size: 15px }
.verdict ol { margin: 4px 0; padding-left: 22px; overflow-wrap: anywhere }
.figures { display: grid; grid-template-columns: auto 1fr; gap: 0 16px }
.figures dt { font-size: inherit }
.figures dd { white-space: pre-wrap }
.parts { display: grid; grid-template-columns: auto 1fr auto; gap: 2px 10px; font-size: 12px; break-inside: avoid }
.parts div { display: flex }
.parts b { color: #1d232b; font-weight: normal; text-align: center; overflow: hidden }
.key { font-size: 12px }
.key b { display: inline-block; width: 10px; height: 10px; margin-right: 4px }
.key span { margin-right: 12px }
.part0 { background: #f5b97f } .part1 { background: #a6cbee } .part2 { background: #c9a0dc }
.part3 { background: #8fc79a } .part4 { background: #e8dc8a } .part5 { background: #b4bcc6 }
.flames { position: relative }
.flames a { position: absolute; box-sizing: border-box; height: 22px; display: flex; font-size: 12px;
  line-height: 21px; color: #1d232b; text-decoration: none; overflow: hidden; white-space: pre;
  box-shadow: inset -1px -1px var(--paper) }
.flames span { text-indent: 4px; overflow: hidden; text-overflow: ellipsis }
.flames a:hover { filter: brightness(.9) }
.sheet { font: 12px/1.75 ui-monospace, monospace }
.row { display: flex; border-bottom: 1px solid var(--rule); scroll-margin-top: 40vh; break-inside: avoid }
.row:hover { background: var(--tint) }
.row:target { background: var(--found) }
.row.head { position: sticky; top: 0; z-index: 1; background: var(--paper); border-color: var(--faint);
  line-height: 1.35; align-items: end; break-after: avoid }
.name { flex: 0 1 var(--names); min-width: min(var(--names), 44ch); box-sizing: border-box;
  overflow-wrap: anywhere; padding-left: calc(var(--depth, 0) * 2ch + 2ch) }
.cells { flex: none; display: flex; flex-wrap: wrap; align-content: start;
  max-width: calc(100% - min(var(--names), 44ch)) }
.name i { font: italic .95em/1.2 system-ui, sans-serif }
code { font: inherit; white-space: pre; padding-left: 2ch }
summary { cursor: pointer }
summary .name::before { content: "+"; display: inline-block; width: 2ch; margin-left: -2ch }
[open] > summary .name::before { content: "\2212" }
.bar { flex: 0 10000 var(--bar); position: relative; height: 1.75em; overflow: hidden }
.row:not(.head) .bar { background: linear-gradient(var(--tint) 0 0) center / 100% 50% no-repeat }
.bar b { position: absolute; top: 25%; height: 50%; min-width: 1px; background: var(--warm) }
.bar .mark { top: 12%; height: 76%; background: var(--ink) }
.strips .bar { height: 3em; margin: 2px 0; min-width: 24ch }
.strips .row { align-items: center }
.strips .row:not(.head) .bar { background: var(--tint) }
.strips .bar b { top: auto; bottom: 0 }
.strips .cells { max-width: calc(100% - min(var(--names), 44ch) - 24ch) }
svg { width: 100%; max-width: 720px; font-size: 12px; fill: var(--faint) }
@media (max-width: 1100px) { .sheet { font-size: 11px } }
@media print { body { margin: 0; font-size: 11px } .sheet { font-size: 7px } }
</style>
)";

}  // namespace papiary::detail::html
