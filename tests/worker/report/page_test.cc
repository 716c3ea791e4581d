// The HTML page: what it keeps secret, and what Chromium makes of it.

#include <cstdlib>
#include <map>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "tests/temp_folder.h"
#include "tests/worker/report/report_testing.h"

namespace tabgen::report {
namespace {

using testing::HasSubstr;
using testing::Not;

// The page allows no script, so this one looks at it through a frame.
constexpr std::string_view kInspector = R"html(<!DOCTYPE html><meta charset="utf-8">
<iframe src="page.html" width="1200" height="800" onload="inspect(this.contentDocument)"></iframe>
<pre></pre><script>
function inspect(page) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  const drawn = (selector) => all(selector).filter((e) => e.getBoundingClientRect().height > 0);
  all('details').forEach((e) => e.open = true);
  const root = page.documentElement;
  const facts = {
    verdict: drawn('.verdict').filter((e) => e.getBoundingClientRect().bottom < 300).length,
    columns: drawn('.column svg, .column .bars').length,
    cells: drawn('rect.heat').length,
    pairs: drawn('.pair svg').length,
    arrows: drawn('.dependency').length,
    losses: drawn('.loss svg').length,
    overflow: root.scrollWidth - root.clientWidth,
    foreign: all('script, img, iframe, link, object, [src], [onload], [onerror]').length,
    unfinished: (page.body.innerHTML.match(/\b(nan|inf)\b|\{\}/g) || []).length,
    names: all('.column figcaption span').map((e) => e.textContent).sort().join('|'),
  };
  document.querySelector('pre').textContent =
      Object.entries(facts).map(([key, value]) => `\n${key}\t${encodeURI(value)}\n`).join('');
}
</script>)html";

class ChromiumTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Shell("command -v chromium")) GTEST_SKIP() << "needs chromium on the PATH";
  }

  std::map<std::string, std::string> Inspect(const Trial& trial) const {
    folder_.Write("page.html", RunTrial(trial).value().page);
    folder_.Write("inspector.html", kInspector);
    EXPECT_TRUE(
        Shell("chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
              "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
              "--allow-file-access-from-files --dump-dom \"file://$PWD/inspector.html\""))
        << FileContents(folder_.path() / "err");
    std::map<std::string, std::string> facts;
    const std::string dom = FileContents(folder_.path() / "out");
    for (const std::string_view line : absl::StrSplit(dom, '\n')) {
      facts.insert(std::pair<std::string, std::string>(absl::StrSplit(line, '\t')));
    }
    EXPECT_EQ(facts["verdict"], "1");
    for (const char* fault : {"overflow", "foreign", "unfinished"}) {
      EXPECT_EQ(facts[fault], "0") << fault;
    }
    return facts;
  }

 private:
  bool Shell(std::string_view command) const {
    const std::string line =
        absl::StrCat("cd '", folder_.path().string(), "' && ", command, " >out 2>err");
    return std::system(line.c_str()) == 0;  // NOLINT(bugprone-command-processor): no user's text.
  }

  TempFolder folder_;
};

TEST_F(ChromiumTest, DrawsFiveColumns) {
  Trial trial = {FlatsCsv(800, 1), {FlatsCsv(800, 2)}, "", {"shape", "trend", "rules", "copies"}};
  for (const int step : {10, 20, 30}) {
    v1::Validation& validation = trial.validations.emplace_back();
    validation.set_step(step);
    for (const char* name : {"town", "area"}) {
      v1::ColumnLoss& loss = *validation.add_columns();
      loss.set_column(name);
      loss.set_training(10.0 / step);
      loss.set_validation(12.0 / step);
    }
  }
  auto facts = Inspect(trial);
  EXPECT_EQ(facts["columns"], "5");
  EXPECT_EQ(facts["cells"], "10");
  EXPECT_EQ(facts["pairs"], "6");
  EXPECT_EQ(facts["arrows"], "1");
  EXPECT_EQ(facts["losses"], "2");
}

TEST_F(ChromiumTest, DrawsEightyColumns) {
  const auto wide = [](uint32_t seed) {
    std::mt19937 random(seed);
    std::string csv;
    for (int row = 0; row <= 200; ++row) {
      for (int column = 0; column < 80; ++column) {
        const std::string cell =
            absl::StrCat(column % 2 ? "kind " : "", random() % (3 + column % 9));
        absl::StrAppend(&csv, row > 0 ? cell : absl::StrCat("a_rather_long_column_name_", column),
                        column < 79 ? "," : "\n");
      }
    }
    return csv;
  };
  auto facts = Inspect({wide(1), {wide(2)}, "", {"shape", "trend"}});
  EXPECT_EQ(facts["columns"], "80");
  EXPECT_EQ(facts["cells"], "3160");
}

TEST_F(ChromiumTest, UsersTextStaysText) {
  const auto hostile = [](const std::string& csv) {
    return absl::StrReplaceAll(csv, {{"town,", "</svg><script>alert(1)</script>,"},
                                     {"region", R"("x"" onload='y' &amp;")"},
                                     {"area", std::string(300, 'w')},
                                     {"north", "<img src=x onerror=alert(1)>"},
                                     {"town B", "</title></style><!--"}});
  };
  const std::string broken = absl::StrReplaceAll(FlatsCsv(400, 2), {{"B,north", "B,south"}});
  auto facts = Inspect({hostile(FlatsCsv(400, 1)),
                        {hostile(broken), hostile(broken)},
                        "",
                        {"shape", "trend", "rules"}});
  EXPECT_THAT(facts["names"], HasSubstr("%3C/svg%3E%3Cscript%3Ealert(1)%3C/script%3E"));
  // The dump escapes the ampersand once more.
  EXPECT_THAT(facts["names"], HasSubstr("x%22%20onload='y'%20&amp;amp;"));
}

TEST(PageTest, TheWeakestPairIsTheOneWhoseRelationIsLost) {
  const auto table = [](bool is_faulty) {
    std::string csv = "kind,steady,lost\n";
    for (int i = 0; i < 600; ++i) {
      const int kind = i % 3;
      // One far number moves all bins of `steady`, if they follow each table's own range.
      const int steady = is_faulty && i == 0 ? 100'000 : 100 * kind + i % 97;
      const int lost = 100 * (is_faulty && i % 2 ? i / 6 % 3 : kind) + i % 89;
      absl::StrAppend(&csv, "kind ", kind, ",", steady, ",", lost, "\n");
    }
    return csv;
  };
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial({table(false), {table(true)}, "", {"trend"}}));
  EXPECT_EQ(output.evaluation.scorecards(0).pairs(0).second(), "steady");
  EXPECT_LT(output.page.find("kind <em>against</em> lost"),
            output.page.find("kind <em>against</em> steady"));
}

TEST(PageTest, ShowsNoRareValueAndNoOutlier) {
  std::string real = FlatsCsv(300, 1) + "Lonely,east,98765.43,-31415926,no\n";
  for (int i = 0; i < 4; ++i) real += "Fourfold,west,50.00,500,no\n";
  for (int i = 0; i < 5; ++i) real += "Fivefold,north,50.00,500,no\n";
  for (int i = 0; i < 90; ++i) real += "agent@example.org,north,50.00,500,no\n";
  // The rare towns come out often, and break the rule that gives their regions.
  std::string synthetic = real;
  for (int i = 0; i < 50; ++i) {
    synthetic += "Fourfold,north,98765.43,500,no\nFivefold,west,50,500,no\nInvented,east,1,1,no\n";
  }
  ASSERT_OK_AND_ASSIGN(const EvaluationOutput output,
                       RunTrial({.real = real, .synthetic = {synthetic}, .target = "rent"}));
  for (const std::string& text : {output.page, output.evaluation.DebugString()}) {
    for (const char* secret : {"Lonely", "Fourfold", "Invented", "98765", "31415926", "agent@"}) {
      EXPECT_THAT(text, Not(HasSubstr(secret)));
    }
    EXPECT_THAT(text, Not(testing::ContainsRegex(R"(\b(east|west)\b)")));
    EXPECT_THAT(text, HasSubstr("Fivefold"));
  }
}

TEST(PageTest, AConstantThatManyRowsHoldIsNamedExactly) {
  std::string csv = "year,size\n";
  for (int i = 0; i < 50; ++i) absl::StrAppend(&csv, "2013,", i % 7, "\n");
  EXPECT_THAT(RunTrial({csv, {csv}, "", {"shape"}}).value().page, HasSubstr(">2013</text>"));
}

}  // namespace
}  // namespace tabgen::report
