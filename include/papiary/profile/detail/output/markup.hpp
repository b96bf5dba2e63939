#pragma once

// What all parts of a page use: escaped text, a few elements, and the style sheet.

#include <string>
#include <string_view>
#include <vector>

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

// `style` is the class that has the colour.
inline std::string key_entry(std::string_view style, std::string_view meaning) {
  return concat({"<span><b class=\"", style, "\"></b>", meaning, "</span> "});
}

// These three write no element for an empty text or list.
inline void write_note(Output& out, std::string_view note) {
  if (!note.empty()) out.write({"<p class=\"notes\">", text(note), "</p>\n"});
}

inline void write_warnings(Output& out, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (!warning.empty()) out.write({"<p class=\"problems\">", text(warning), "</p>\n"});
  }
}

inline void write_list(Output& out, std::string_view title, std::string_view style,
                       const std::vector<std::string>& items) {
  if (items.empty()) return;
  out.write({"<h2>", title, "</h2>\n<ul class=\"", style, "\">\n"});
  for (const std::string& item : items) out.write({"<li>", text(item), "</li>\n"});
  out.write({"</ul>\n"});
}

// The policy forbids the page to run or load anything. In print a sheet is a table, so that its
// head is repeated on each piece of paper.
inline constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1d232b; --paper: #fff; --faint: #5b6673; --rule: #dfe3e8;
  --tint: #f1f4f8; --warm: #f0a35e; --link: #1a5fb4; --alarm: #fdf0ec; --found: #fff3c4; print-color-adjust: exact }
@media screen and (prefers-color-scheme: dark) { :root { --ink: #e3e7ec; --paper: #161a20;
  --faint: #9ba6b3; --rule: #343c47; --tint: #222831; --warm: #c4742e; --link: #8ab8f0; --alarm: #3a221c; --found: #4a4019 } }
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
a { color: var(--link) }
.computing { --colour: #f5b97f } .MPI { --colour: #a6cbee } .MPI-IO { --colour: #c9a0dc }
.files { --colour: #8fc79a } .asleep { --colour: #e8dc8a } .start-up { --colour: #b4bcc6 } .other { --colour: #dfe3e8 }
.key b { display: inline-block; width: 10px; height: 10px; margin-right: 4px; background: var(--colour) }
.key span { margin-right: 12px; white-space: nowrap }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(330px, 1fr)); gap: 4px 28px }
.wide { grid-column: 1 / -1 }
.beside { display: flex; flex-wrap: wrap; align-items: center; gap: 0 20px }
figure { max-width: 100%; margin: 6px 0; font-size: 12px; break-inside: avoid }
figcaption { color: var(--faint) }
h3 { font-size: 13px; margin: 0; overflow-wrap: anywhere }
svg { display: block; width: calc(100% - 84px); margin: 26px 24px 38px 60px; overflow: visible; font-size: 11px }
rect { fill: var(--colour); shape-rendering: crispEdges }
circle { fill: var(--ink) }
line { stroke: var(--faint) }
.grid { stroke: var(--rule) }
.plain { --colour: var(--warm) }
.level { stroke: var(--ink); stroke-width: 2 }
.curve { stroke: var(--warm); stroke-width: 2.5 }
.ideal { stroke-dasharray: 6 4 }
.limit { stroke-dasharray: 2 3 }
text { fill: var(--faint); text-anchor: middle; dominant-baseline: central }
.up { text-anchor: end; translate: -5px }
.up-title { text-anchor: start; translate: -60px -17px }
.along { translate: 0 11px }
.along-title { translate: 0 27px }
.inside { fill: #1d232b; pointer-events: none }
.ruler { display: flex; justify-content: space-between; color: var(--faint); font-size: 11px }
.ruler span { width: 0; display: flex; justify-content: center }
.ruler :first-child { justify-content: start } .ruler :last-child { justify-content: end }
.flames { position: relative; margin-bottom: 4px }
.flames a { position: absolute; height: 22px; display: flex; line-height: 21px; color: #1d232b;
  background: var(--colour); text-decoration: none; overflow: hidden; white-space: pre;
  box-shadow: inset -1px -1px var(--paper); container-type: inline-size }
.flames span { text-indent: 4px; overflow: hidden; text-overflow: ellipsis }
.flames small, .flames i { font: inherit; color: inherit; padding: 0 4px }
@container (max-width: 240px) { .flames small { display: none } }
@container (max-width: 120px) { .flames i { display: none } }
.flames a:hover { filter: brightness(.9) }
.sheet { font: 12px/1.75 ui-monospace, monospace; margin-bottom: 10px }
.row { display: grid; grid-template-columns: var(--columns); border-bottom: 1px solid var(--rule);
  text-align: right; white-space: nowrap; scroll-margin-top: 40vh; break-inside: avoid }
.rows .row:hover { background: var(--tint) }
.rows .row:target { background: var(--found) }
.head { position: sticky; top: 0; z-index: 1; background: var(--paper); break-after: avoid; break-inside: avoid }
.head .row { border-color: var(--faint); line-height: 1.35; align-items: end }
.group { text-align: center; margin-left: 2ch; border-bottom: 1px solid var(--rule) }
.name, .text { text-align: left; white-space: normal; overflow-wrap: anywhere; padding-left: 2ch }
.name { white-space: pre-wrap; padding-left: calc(var(--depth, 0) * 2ch + 2ch) }
.name i { font: italic 1em/1.2 system-ui, sans-serif; white-space: normal }
.fold { position: relative }
summary { position: absolute; top: 0; display: block; padding: 0 .5ch 0 calc(var(--depth, 0) * 2ch + .5ch); cursor: pointer }
summary::before { content: "+" }
[open] > summary::before { content: "\2212" }
.ends, .bar { margin-left: 2ch }
.ends { display: flex; justify-content: space-between }
.bar { position: relative; height: 1.75em; overflow: hidden;
  background: linear-gradient(var(--tint) 0 0) center / 100% 50% no-repeat }
.bar b { position: absolute; top: 25%; height: 50%; min-width: 2px; background: var(--warm) }
.bar .mark { top: 12%; height: 76%; margin-left: -2px; background: var(--ink) }
@media (max-width: 900px) { .sheet { font-size: 11px } }
@media print { body { margin: 0; font-size: 11px } h2 small { font-size: 11px } .on-screen, summary { display: none }
  .sheet { display: table; table-layout: fixed; width: 100%; font-size: 7.5pt }
  .head { display: table-header-group; position: static } ::details-content { content-visibility: visible } }
</style>
)";

}  // namespace papiary::detail::html
