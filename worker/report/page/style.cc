// The page's style sheet, for light and dark screens and for print.
#include "worker/report/page/sections.h"

namespace tabgen::report {

Html StyleSheet() {
  return Html(R"css(
:root {
  color-scheme: light dark;
  --page: #f7f7f5; --card: #fff; --ink: #191d26; --faint: #646b78; --edge: #e4e5e7;
  --real: #c3c9d4; --real-dot: #8791a3; --synthetic: #2458e6; --line: var(--synthetic);
  --heat: #ee6a3c; --good: #13773a; --fair: #9a5a04; --poor: #c22626;
  --line0: #2458e6; --line1: #e8710a; --line2: #15a34a; --line3: #c026d3;
  --line4: #0891b2; --line5: #dc2626; --line6: #a39000; --line7: #71717a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12151b; --card: #1b2029; --ink: #e8ebf0; --faint: #9aa3b3; --edge: #2d3441;
    --real: #4d586b; --real-dot: #8791a3; --synthetic: #74a9ff; --heat: #d9481c;
    --good: #5fd38a; --fair: #f0b34e; --poor: #ff8a80;
  }
}
* { box-sizing: border-box; min-width: 0; }
body {
  max-width: 1160px; margin: 0 auto; padding: 22px 28px 64px; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); print-color-adjust: exact;
  font: 14px/1.5 Inter, system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
}
header { display: flex; gap: 10px; padding-bottom: 14px; border-bottom: 1px solid var(--edge); }
header b { flex: none; }
header span { color: var(--faint); }
h2 { margin: 40px 0 0; font-size: 18px; font-weight: 600; letter-spacing: -.01em; }
h3 { display: flex; justify-content: space-between; align-items: center; margin: 0; font-size: 13px; }
h3 { color: var(--faint); font-weight: 500; }
p { margin: 2px 0 14px; color: var(--faint); }
a { color: inherit; }
b { font-weight: 600; }
em { color: var(--faint); font-style: normal; font-weight: 400; }
small { display: block; color: var(--faint); font-size: 12px; }
summary { cursor: pointer; color: var(--faint); }
ul { margin: 0; padding-left: 18px; max-width: 760px; color: var(--faint); }
.more > summary { margin: 12px 0; }
.file > summary { margin-top: 28px; padding-top: 18px; border-top: 1px solid var(--edge); }
.file > summary { color: var(--ink); font-size: 20px; font-weight: 600; }

.good { --grade: var(--good); --sign: "✓"; }
.fair { --grade: var(--fair); --sign: "!"; }
.poor { --grade: var(--poor); --sign: "✕"; }
.untested { --grade: var(--faint); --sign: "?"; }
.verdict { display: flex; gap: 14px; margin: 30px 0 6px; color: var(--ink); }
.verdict { font-size: 27px; font-weight: 600; line-height: 34px; letter-spacing: -.02em; text-wrap: balance; }
.verdict::before {
  content: var(--sign); flex: none; width: 34px; height: 34px; border-radius: 50%;
  background: var(--grade); color: var(--card); font-size: 18px; text-align: center;
}
.about { margin: 0 0 24px 48px; }
.file .verdict { margin: 14px 0; font-size: 18px; }
.badge { padding: 1px 8px; border-radius: 99px; font-size: 12px; font-weight: 600; white-space: nowrap; }
.badge { color: var(--grade); background: color-mix(in srgb, var(--grade) 12%, var(--card)); }

.card {
  margin: 0; padding: 14px 16px; border: 1px solid var(--edge); border-radius: 10px;
  background: var(--card); break-inside: avoid;
}
.card p { margin: 8px 0 4px; color: var(--ink); font-size: 15px; font-weight: 600; line-height: 1.35; }
.findings, .charts, .tables { display: grid; gap: 12px; }
.findings, .charts { grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); }
.tables { grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); }
.tables .card { overflow-x: auto; }
.wide { grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); }

table { width: 100%; border-collapse: collapse; font-size: 13px; }
td, figcaption b { font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px 8px; text-align: right; vertical-align: baseline; white-space: nowrap; }
th { padding-top: 0; color: var(--faint); font-size: 12px; font-weight: 500; }
td { border-top: 1px solid var(--edge); }
th:first-child, td:first-child { width: 100%; padding-left: 0; text-align: left; white-space: normal; }
td:not(:first-child) { color: var(--faint); }
td b { color: var(--ink); }
td details { max-width: 460px; font-size: 12px; }
td:nth-child(3) { padding-left: 12px; }
.rules th + th { min-width: min(9vw, 100px); }

figcaption { display: flex; justify-content: space-between; gap: 10px; margin-bottom: 10px; }
figcaption { font-size: 13px; font-weight: 600; }
figcaption b { flex: none; color: var(--faint); font-weight: 400; }
figcaption span, .bars span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.bars { display: grid; grid-template-columns: fit-content(42%) 1fr; gap: 0 10px; align-items: center; }
.bars { grid-auto-rows: minmax(15px, 36px); height: 120px; color: var(--faint); font-size: 11px; line-height: 15px; }
.bars span:has(i) { display: grid; gap: 1px; height: 76%; }
.bars i { border-radius: 0 2px 2px 0; }
.key { display: inline-block; width: 10px; height: 10px; margin: 0 5px 0 12px; border-radius: 2px; }
td .key { margin: 0 8px 0 0; }
i { background: var(--line); }
i.real { background: var(--real); }
i.heat { background: var(--heat); }

svg { display: block; max-width: 100%; overflow: hidden; }
text { fill: var(--faint); font-size: 10px; }
.drawing svg { margin: 8px auto 12px; }
.drawing small { text-align: center; }
svg .real { fill: var(--real); }
.pair .real, circle.real { fill: var(--real-dot); }
svg .synthetic { fill: var(--synthetic); }
svg .heat { fill: var(--heat); }
.ink { fill: var(--ink); pointer-events: none; }
.node { font-size: 12px; }
.rule { fill: none; stroke: var(--real); stroke-width: .7; }
.line { fill: none; stroke: var(--line); stroke-width: 1.5; stroke-linejoin: round; stroke-linecap: round; }
.dependency { fill: none; stroke: var(--synthetic); stroke-width: 1.4; marker-end: url(#arrow); }
.fact { fill: none; stroke: var(--faint); stroke-dasharray: 4 3; }
.order { display: flex; flex-wrap: wrap; gap: 5px; margin: 0 0 12px; padding: 0; list-style: inside decimal; }
.order li { padding: 2px 9px; border-radius: 6px; background: var(--page); font-size: 12px; }
.order li::marker { color: var(--faint); }
)css");
}

}  // namespace tabgen::report
