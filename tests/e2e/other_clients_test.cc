// The service as other tools see it.
#include <filesystem>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "curl/curl.h"
#include "nlohmann/json.hpp"

#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

std::string Tool(const char* name) { return std::filesystem::path(TABGEN_TOOLS) / name; }

std::string HttpGet(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::string body;
  const curl_write_callback append = [](char* bytes, size_t /*one*/, size_t count, void* out) {
    static_cast<std::string*>(out)->append(bytes, count);
    return count;
  };
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  EXPECT_EQ(curl_easy_perform(curl.get()), CURLE_OK);
  return body;
}

class OtherClientsTest : public ServiceTest {
 protected:
  // The method's responses. grpcurl has no proto files, so it must use reflection.
  std::vector<Json> Grpcurl(const std::string& method, const Json& request) const {
    const Outcome outcome =
        Process({Tool("grpcurl"), "-plaintext", "-d", request.dump(), address, method}).Wait();
    EXPECT_THAT(outcome, Succeeds());
    std::vector<Json> responses;
    for (std::istringstream out(outcome.out); !(out >> std::ws).eof();)
      out >> responses.emplace_back();
    return responses;
  }
};

TEST_F(OtherClientsTest, GrpcurlDrivesAJobAndPrometheusSeesIt) {
  StartServer();
  EXPECT_EQ(Grpcurl("grpc.health.v1.Health/Check", Json::object()).at(0)["status"], "SERVING");
  const Json upload = {{"header", {{"file_name", "orders.csv"}}},
                       {"data", absl::Base64Escape(FileContents(table))}};
  const Json dataset =
      Grpcurl("tabgen.v1.DatasetService/UploadDataset", upload).at(0)["dataset"]["name"];
  const Json spec = {{"train", {{"dataset", dataset}, {"base_model", base_model}, {"epochs", 1}}},
                     {"sample", {{"rows", 40}}}};
  const Json job = Grpcurl("tabgen.v1.JobService/CreateJob", {{"spec", spec}}).at(0)["job"]["name"];
  std::vector<Json> changes = Grpcurl("tabgen.v1.JobService/WatchJob", {{"name", job}});
  ASSERT_FALSE(changes.empty());
  EXPECT_EQ(changes.back()["job"]["state"], "JOB_STATE_SUCCEEDED");

  std::string csv;
  for (const Json& rows :
       Grpcurl("tabgen.v1.JobService/StreamRows", {{"name", job}, {"format", "ROW_FORMAT_CSV"}})) {
    std::string data;
    EXPECT_TRUE(absl::Base64Unescape(rows["data"].get<std::string>(), &data));
    csv += data;
  }
  ExpectOrders(csv, 40);

  const std::string metrics = HttpGet("http://" + server->AwaitLog("metrics on ") + "/metrics");
  EXPECT_THAT(metrics, HasSubstr("\ntabgen_rows_committed_total 40\n"));
  EXPECT_THAT(metrics, HasSubstr("CreateJob"));
}

TEST_F(OtherClientsTest, ThePythonExampleDrivesAJob) {
  StartServer();
  const std::string stubs = folder.path();
  Arguments protoc = {Tool("protoc"), "-Iproto", "--python_out=" + stubs, "--grpc_out=" + stubs,
                      "--plugin=protoc-gen-grpc=" + Tool("grpc_python_plugin")};
  for (const auto& file : std::filesystem::directory_iterator("proto/tabgen/v1"))
    protoc.push_back(file.path());
  ASSERT_THAT(Process(protoc).Wait(), Succeeds());

  const Outcome outcome = Process({"env", "PYTHONPATH=" + stubs, "no_proxy=127.0.0.1",
                                   Tool("python"), "examples/python/synthesize.py", table,
                                   "--server", address, "--base-model", base_model, "--rows", "30"})
                              .Wait();
  ASSERT_THAT(outcome, Succeeds());
  ExpectOrders(outcome.out, 30);
  EXPECT_THAT(outcome.err, HasSubstr("loss"));
}

}  // namespace
}  // namespace tabgen
