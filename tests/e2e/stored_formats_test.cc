// Each folder in tests/e2e/stored has the data folder that a server of that format was left with
// after these commands, and the rows that the job gave:
//
//   tabgen-demo-table 300 1 > orders.csv
//   tabgen-client submit orders.csv --recipe fast --model orders --rows 5 --out rows.csv

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

using ::testing::HasSubstr;

class StoredFormatsTest : public ServiceTest, public testing::WithParamInterface<const char*> {
 protected:
  StoredFormatsTest() {
    std::filesystem::copy(stored / "data", Path("data"), std::filesystem::copy_options::recursive);
    StartServer();
  }

  // The name in the first row of a listing.
  std::string Newest(const std::string& kind) const {
    const std::string listing = OutputOf({kind});
    const size_t begin = listing.find(kind + "/");
    return listing.substr(begin, listing.find(' ', begin) - begin);
  }

  const std::filesystem::path stored = std::filesystem::path("tests/e2e/stored") / GetParam();
};

TEST_P(StoredFormatsTest, AJobKeepsItsRowsAndItsReport) {
  const std::string job = Newest("jobs");
  EXPECT_EQ(OutputOf({"jobs", "fetch", job}), FileContents(stored / "rows.csv"));
  EXPECT_THAT(OutputOf({"jobs", "show", job}), HasSubstr("quantity"));
}

TEST_P(StoredFormatsTest, ADatasetCanBeRead) {
  v1::JobSpec spec;
  spec.mutable_profile()->set_dataset(Newest("datasets"));
  const std::string job = Api().CreateJob(spec).value().name();
  EXPECT_THAT(RunClient({"jobs", "watch", job}), Succeeds());
}

TEST_P(StoredFormatsTest, AModelStillKnowsWhatItLearned) {
  const std::string rows = OutputOf({"sample", "orders", "--rows", "2000", "--seed", "1"});
  ExpectOrders(rows, 2000);

  // Only the weights hold the prices, so misread ones would fail this.
  const std::vector<std::string> products = ColumnOf(rows, "product");
  const std::vector<std::string> values = ColumnOf(rows, "value");
  std::map<std::string, double> mean_values;
  for (size_t row = 0; row < products.size(); ++row) {
    mean_values[products[row]] += std::stod(values[row].substr(1)) /
                                  static_cast<double>(std::ranges::count(products, products[row]));
  }
  EXPECT_GT(mean_values.at("Monitor"), 2 * mean_values.at("Towel"));
}

INSTANTIATE_TEST_SUITE_P(, StoredFormatsTest, testing::Values("v1"));

}  // namespace
}  // namespace tabgen
