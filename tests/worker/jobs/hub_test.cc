#include "worker/jobs/hub.h"

#include <atomic>
#include <cstdlib>
#include <future>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "tests/mock_http_server.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "worker/jobs/hub_settings.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using absl::StrContains;
using enum absl::StatusCode;

constexpr std::string_view kCommit = "0123456789012345678901234567890123456789";
// From `git hash-object` and `sha256sum`, for the contents "config", "tokenizer" and "weights".
constexpr std::string_view kConfigEtag = "30fa1ceaf36334498cbd5a1e976cd4e7a7b63cc2";
constexpr std::string_view kTokenizerEtag = "703b7a069546be142c86fe0fef8a4e9c1c84b110";
constexpr std::string_view kWeightsEtag =
    "9a129038d9a00aed0cf6a7ea059ca50a813449061ab87848cf1a13eafdf33b2c";
constexpr std::string_view kIndex =
    R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors", "c": "1.safetensors"}})";
constexpr std::string_view kIndexEtag = "15f1ee9397897a36b5c453a0309000e9c385cae4";

// Its contents and its ETag.
using File = std::pair<std::string_view, std::string_view>;

std::string Response(std::string_view status, std::string_view headers, std::string_view body,
                     size_t length) {
  return absl::StrCat("HTTP/1.1 ", status, "\r\nConnection: close\r\nX-Repo-Commit: ", kCommit,
                      "\r\n", headers, "Content-Length: ", length, "\r\n\r\n", body);
}

// Plays the Hub, which serves small files itself and sends callers elsewhere for the weights.
class HubTest : public testing::Test {
 protected:
  HubTest() {
    setenv("HF_ENDPOINT", hub.url().c_str(), 1);
    setenv("HF_HUB_CACHE", cache.path().c_str(), 1);
    setenv("HF_TOKEN", "test-token", 1);
    setenv("no_proxy", "127.0.0.1", 1);
    unsetenv("HF_HUB_OFFLINE");
    unsetenv("TRANSFORMERS_OFFLINE");
  }
  ~HubTest() override {
    for (const char* name : {"HF_ENDPOINT", "HF_HUB_CACHE", "HF_TOKEN"}) unsetenv(name);
  }

  static absl::StatusOr<BaseModelFiles> Fetch(
      std::string_view name,
      const DownloadProgress& progress = [](int64_t, int64_t) { return absl::OkStatus(); }) {
    return FetchBaseModel(name, progress, [](const fs::path&) { return absl::OkStatus(); });
  }

  std::string AnswerAsHub(const std::string& request) {
    ++hub_requests;
    if (is_down) return Response("503 Down", "", "", 0);
    if (StrContains(request, " /old-name/")) {
      const std::string path = request.substr(request.find("/resolve/"));
      return Response("307 Moved",
                      "Location: /owner/tiny" + path.substr(0, path.find(' ')) + "\r\n", "", 0);
    }
    if (!StrContains(request, " /owner/tiny/")) return Response("401 Unauthorized", "", "", 0);
    if (!StrContains(request, "Bearer test-token")) {
      return Response("403 Forbidden", "X-Error-Code: GatedRepo\r\n", "", 0);
    }
    if (is_sharded && StrContains(request, "/model.safetensors ")) {
      return Response("404 Not Found", "X-Error-Code: EntryNotFound\r\n", "", 0);
    }
    if (StrContains(request, ".safetensors ")) {
      return Response("302 Found",
                      absl::StrCat("Location: ", storage.url(), "/blob\r\nX-Linked-Etag: \"",
                                   weights_etag, "\"\r\nX-Linked-Size: 7\r\n"),
                      "", 0);
    }
    File file = {"tokenizer", kTokenizerEtag};
    if (StrContains(request, "/config.json ")) file = {"config", kConfigEtag};
    if (StrContains(request, ".index.json ")) file = {kIndex, kIndexEtag};
    const auto [body, etag] = file;
    return Response("200 OK", absl::StrCat("ETag: W/\"", etag, "\"\r\n"),
                    request.starts_with("GET") ? body : "", body.size());
  }

  const TempFolder cache;
  const fs::path model = cache.path() / "models--owner--tiny";
  std::atomic<const char*> weights = "weights";
  std::string_view weights_etag = kWeightsEtag;
  std::atomic<bool> is_down = false;
  std::atomic<bool> is_sharded = false;
  std::atomic<int> hub_requests = 0;
  std::atomic<int> weight_downloads = 0;
  const MockHttpServer storage{[this](const std::string& request) {
    EXPECT_FALSE(StrContains(request, "test-token"));
    ++weight_downloads;
    return Response("200 OK", "", weights.load(), 7);
  }};
  const MockHttpServer hub{[this](const std::string& request) { return AnswerAsHub(request); }};
};

TEST_F(HubTest, FillsTheStandardCache) {
  std::pair<int64_t, int64_t> last;
  ASSERT_OK_AND_ASSIGN(const BaseModelFiles files,
                       Fetch("owner/tiny", [&](int64_t done, int64_t total) {
                         last = {done, total};
                         return absl::OkStatus();
                       }));
  EXPECT_THAT(last, testing::Pair(22, 22));
  EXPECT_EQ(files.revision, kCommit);
  EXPECT_EQ(files.folder, model / "snapshots" / kCommit);
  EXPECT_EQ(FileContents(model / "refs/main"), kCommit);
  EXPECT_EQ(fs::read_symlink(files.folder / "config.json"), fs::path("../../blobs") / kConfigEtag);
  EXPECT_EQ(FileContents(files.folder / "model.safetensors"), "weights");
}

TEST_F(HubTest, FetchesTheShardsThatAnIndexLists) {
  is_sharded = true;
  ASSERT_OK_AND_ASSIGN(const BaseModelFiles files, Fetch("owner/tiny"));
  ASSERT_THAT(files.weights,
              testing::ElementsAre(files.folder / "1.safetensors", files.folder / "2.safetensors"));
  EXPECT_EQ(FileContents(files.weights[1]), "weights");
  is_down = true;
  EXPECT_EQ(Fetch("owner/tiny").value().weights, files.weights);
}

TEST_F(HubTest, AGatedModelAsksForAToken) {
  setenv("HF_TOKEN", "another-token", 1);
  EXPECT_THAT(Fetch("owner/tiny"), FailsWith(kPermissionDenied, "HF_TOKEN"));
}

TEST_F(HubTest, DownloadsNoWeightsOfAModelThatIsRefused) {
  const auto refuse = [](const fs::path& folder) {
    return absl::UnimplementedError(FileContents(folder / "config.json"));
  };
  const auto go_on = [](int64_t, int64_t) { return absl::OkStatus(); };
  EXPECT_EQ(FetchBaseModel("owner/tiny", go_on, refuse).status(),
            absl::UnimplementedError("config"));
  EXPECT_EQ(weight_downloads, 0);
}

TEST_F(HubTest, FollowsARenamedModel) { EXPECT_OK(Fetch("old-name")); }

TEST_F(HubTest, NeverKeepsABrokenDownload) {
  weights = "wei";
  EXPECT_THAT(Fetch("owner/tiny"), FailsWith(kUnavailable, "broke off after 3 of 7 bytes"));
  weights = "WEIGHTS";
  EXPECT_THAT(Fetch("owner/tiny"), FailsWith(kUnavailable, "wrong checksum"));
  EXPECT_EQ(std::distance(fs::directory_iterator(model / "blobs"), {}), 2);
  EXPECT_FALSE(fs::exists(model / "refs/main"));

  weights = "weights";
  cache.Write(model / "blobs" / absl::StrCat(kWeightsEtag, ".incomplete"),
              "left by a killed worker");
  ASSERT_OK_AND_ASSIGN(const BaseModelFiles files, Fetch("owner/tiny"));
  EXPECT_EQ(FileContents(files.folder / "model.safetensors"), "weights");
}

TEST_F(HubTest, StopsWhenTheCallerSaysSo) {
  const auto stop = [](int64_t done, int64_t /*total*/) {
    return done > 15 ? absl::CancelledError("enough") : absl::OkStatus();
  };
  EXPECT_EQ(Fetch("owner/tiny", stop).status(), absl::CancelledError("enough"));
  EXPECT_FALSE(fs::exists(model / "blobs" / kWeightsEtag));
}

TEST_F(HubTest, ConcurrentCallersDownloadOnce) {
  auto other = std::async(std::launch::async, [] { return Fetch("owner/tiny"); });
  EXPECT_OK(Fetch("owner/tiny"));
  EXPECT_OK(other.get());
  EXPECT_EQ(weight_downloads, 1);
}

TEST_F(HubTest, UsesTheCacheWhenItCan) {
  ASSERT_OK(Fetch("owner/tiny"));
  is_down = true;
  EXPECT_OK(Fetch("owner/tiny"));
  hub_requests = 0;
  setenv("HF_HUB_OFFLINE", "yes", 1);
  EXPECT_OK(Fetch("owner/tiny"));
  EXPECT_THAT(Fetch("owner/other"), FailsWith(kFailedPrecondition, "HF_HUB_OFFLINE"));
  EXPECT_EQ(hub_requests, 0);
}

TEST_F(HubTest, ExplainsAnUnknownModelAndAnAbsentHub) {
  EXPECT_THAT(Fetch("owner/other"), FailsWith(kNotFound, "'owner/other'"));
  const LoopbackSocket closed;
  setenv("HF_ENDPOINT", ("http://" + closed.address()).c_str(), 1);
  EXPECT_THAT(Fetch("owner/tiny"), FailsWith(kFailedPrecondition, "--base-model DIR"));
}

TEST_F(HubTest, NamesStayInsideTheCache) {
  for (const char* name : {"", "..", "../tiny", "a/b/c", "a--b", "a/b?c", "a b"}) {
    EXPECT_THAT(Fetch(name), FailsWith(kInvalidArgument, "Hugging Face name")) << name;
  }
  weights_etag = "../../outside";
  EXPECT_THAT(Fetch("owner/tiny"), FailsWith(kFailedPrecondition, "checksum"));
}

TEST_F(HubTest, AFolderNeedsAllOfItsFiles) {
  const std::string folder = cache.path();
  EXPECT_THAT(Fetch(folder + "/none"), FailsWith(kNotFound, "no base model folder"));
  cache.Write("config.json", "");
  cache.Write("model.safetensors", "");
  EXPECT_THAT(Fetch(folder), FailsWith(kNotFound, "has no tokenizer.json"));
  cache.Write("tokenizer.json", "");
  EXPECT_OK(Fetch(folder));

  fs::remove(cache.path() / "model.safetensors");
  cache.Write("model.safetensors.index.json", std::string(kIndex));
  cache.Write("1.safetensors", "");
  EXPECT_THAT(Fetch(folder), FailsWith(kNotFound, "has no 2.safetensors"));
  cache.Write("model.safetensors.index.json", R"({"weight_map": {"a": "../1.safetensors"}})");
  EXPECT_THAT(Fetch(folder), FailsWith(kInvalidArgument, "files beside it"));
}

TEST_F(HubTest, FindsTheCacheAndTheTokenUnderTheHomeFolder) {
  for (const char* name : {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME", "HF_TOKEN",
                           "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH"}) {
    unsetenv(name);
  }
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  cache.Write("huggingface/token", "stored-token\n");
  EXPECT_EQ(HubSettings::FromEnvironment().cache, cache.path() / "huggingface/hub");
  EXPECT_EQ(HubSettings::FromEnvironment().token, "stored-token");
  setenv("HF_HOME", (cache.path() / "home").c_str(), 1);
  EXPECT_EQ(HubSettings::FromEnvironment().cache, cache.path() / "home/hub");
}

}  // namespace
}  // namespace tabgen
