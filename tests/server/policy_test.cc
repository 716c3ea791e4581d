// The access file, and the lists in it.
#include "absl/strings/str_replace.h"

#include "server/access/live_policy.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;

// `$hash` stands for the SHA-256 of the token `abc`.
absl::StatusOr<Policy> WithTenants(const std::string& tenants) {
  constexpr const char* kHash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  return Policy::Parse(absl::StrReplaceAll("{tenants: [" + tenants + "]}", {{"$hash", kHash}}),
                       {"the workers' token"});
}

TEST(PolicyTest, ATokenCountsBeforeACertificateAndNeverFallsBack) {
  const Policy policy = Must(WithTenants(R"(
      {name: "token", credentials: {token_sha256: ["$hash"]}},
      {name: "certificate", credentials: {certificate_names: ["app"]}},
      {name: "guest", anonymous: true})"));
  EXPECT_EQ(Must(policy.IdentifyTenant({"abc", {"app"}}))->name, "token");
  EXPECT_EQ(Must(policy.IdentifyTenant({std::nullopt, {"x", "app"}}))->name, "certificate");
  EXPECT_EQ(Must(policy.IdentifyTenant({}))->name, "guest");
  EXPECT_THAT(policy.IdentifyTenant({"abd", {"app"}}), FailsWith(kUnauthenticated, "not know"));
  EXPECT_THAT(policy.IdentifyTenant({""}), FailsWith(kUnauthenticated, "not know"));
  EXPECT_THAT(policy.IdentifyWorker({}), FailsWith(kUnauthenticated, "--token-file"));
  EXPECT_OK(policy.IdentifyWorker({"the workers' token"}));
}

TEST(PolicyTest, MistakesAreRefusedByName) {
  for (const auto& [tenants, text] : std::map<std::string, std::string>{
           {R"({name: "../a"})", "lower-case"},
           {R"({name: "a"}, {name: "a"})", "two tenants"},
           {R"({name: "a", qouta: {}})", "qouta"},
           {R"({name: "a", weight: 0})", "weight"},
           {R"({name: "a", quota: {rows_per_job: -1}})", "negative"},
           {R"({name: "a", readable_buckets: ["/etc"]})", "s3://BUCKET"},
           {R"({name: "a", credentials: {token_sha256: ["abc"]}})", "sha256sum"},
           {R"({name: "a", anonymous: true}, {name: "b", anonymous: true})", "a and b"},
           {R"({name: "a", credentials: {token_sha256: ["$hash"]}},
               {name: "b", credentials: {token_sha256: ["$hash"]}})",
            "share a credential"}}) {
    EXPECT_THAT(WithTenants(tenants), FailsWith(kInvalidArgument, text)) << tenants;
  }
}

TEST(PolicyTest, AChangeTakesEffectUnlessItIsBrokenOrOpensTheServer) {
  const TempFolder folder;
  LivePolicy policy({.file = folder.path() / "access.json", .needs_authentication = true});
  const auto load = [&](std::string_view json) {
    folder.Write("access.json", json);
    return policy.Load();
  };
  EXPECT_THAT(policy.Load(), FailsWith(kNotFound, "access.json"));
  ASSERT_OK(load(R"({"tenants": [{"name": "a", "weight": 2}]})"));
  EXPECT_THAT(load("{"), FailsWith(kInvalidArgument, "access.json"));
  EXPECT_THAT(load(Policy::kSingleUser), FailsWith(kFailedPrecondition, "--insecure"));
  EXPECT_THAT(load(""), FailsWith(kInvalidArgument, "access.json"));
  std::filesystem::remove(folder.path() / "access.json");
  std::filesystem::create_directory(folder.path() / "access.json");
  EXPECT_THAT(policy.Load(), FailsWith(kFailedPrecondition, "cannot read"));
  std::filesystem::remove(folder.path() / "access.json");
  EXPECT_EQ(policy.Get()->Find("a").weight, 2);
  ASSERT_OK(load(R"({"tenants": [{"name": "a", "weight": 3}]})"));
  EXPECT_EQ(policy.Get()->Find("a").weight, 3);
}

using BaseModelTest = QueueTest;

TEST_F(BaseModelTest, OnlyListedNamesAreAllowed) {
  policy_ = Must(WithTenants(R"({name: "default", base_models: ["one/model", "all/*"]})"));
  const auto train = [&](const std::string& fields) {
    return Create("train { dataset: '$0' " + fields + " }");
  };
  EXPECT_OK(train(""));
  EXPECT_OK(train("base_model: 'one/model'"));
  EXPECT_OK(train("base_model: 'all/any'"));
  EXPECT_THAT(train("base_model: 'one/model2'"), FailsWith(kPermissionDenied, "base_models"));
  EXPECT_THAT(train("base_model_files: '$0'"), FailsWith(kPermissionDenied, "may_upload_models"));
}

TEST_F(BaseModelTest, ANameIsNeverAPathOrAnAddress) {
  for (const std::string name : {"/models/a", "../a", "a/..", "a/b/c", "file:///a", "a?b"}) {
    EXPECT_THAT(Create("train { dataset: '$0' base_model: '" + name + "' }"),
                FailsWith(kInvalidArgument, "not a name"))
        << name;
  }
}

}  // namespace
}  // namespace tabgen
