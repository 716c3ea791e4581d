// Who may reach the server, and what each caller sees.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "error_details.pb.h"

#include "tests/e2e/process.h"
#include "tests/server/server_fixture.h"
#include "tests/services/host.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;

// The hashes are those of the tokens `a` and `b`.
constexpr std::string_view kTenants = R"({
  "tenants": [
    {"name": "a", "quota": {"open_calls": $calls}, "credentials": {
      "certificate_names": ["app.test"],
      "token_sha256": ["ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"]}},
    {"name": "b", "credentials": {
      "token_sha256": ["3e23e8160039594a33894f6564e1b1348bbd7a0088d42c4acb73eeaed59c009d"]}}],
  "workers": {"certificate_names": ["worker.test"]}})";

class AccessTest : public ServerTest {
 protected:
  AccessTest() { AllowOpenCalls(100); }

  void AllowOpenCalls(int calls) {
    options_.access_file = folder_.Write(
        "access.json", absl::StrReplaceAll(kTenants, {{"$calls", absl::StrCat(calls)}}));
    Restart();
    Connect({.token = "a"});
  }

  absl::Status ListJobs() { return Call(&Jobs::ListJobs, {}).status(); }

  // A certificate of that name which `authority` has signed, or else an authority's own.
  TlsFiles Certify(const std::string& name, const TlsFiles& authority = {}) {
    TlsFiles files = {.authority = authority.certificate,
                      .certificate = folder_.path() / (name + ".pem"),
                      .key = folder_.path() / (name + ".key")};
    Arguments command = {ToolPath("openssl"), "req", "-x509", "-noenc", "-newkey", "ec"};
    command = command + Arguments{"-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=" + name};
    command = command + Arguments{"-out", files.certificate, "-keyout", files.key};
    if (!authority.empty()) {
      command = command + Arguments{"-CA",     authority.certificate,
                                    "-CAkey",  authority.key,
                                    "-addext", "subjectAltName=IP:127.0.0.1,DNS:" + name};
    }
    const Outcome outcome = Process(command).Wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    return files;
  }
};

TEST_F(AccessTest, EachRoleNeedsItsOwnToken) {
  EXPECT_OK(ListJobs());
  worker_channel_ = channel_;
  EXPECT_THAT(Claim(), FailsWith(kPermissionDenied, "only workers"));
  Connect({});
  EXPECT_THAT(ListJobs(), FailsWith(kUnauthenticated, "TABGEN_TOKEN"));
  EXPECT_THAT(Upload("", {"x"}), FailsWith(kUnauthenticated, "TABGEN_TOKEN"));
  Connect({.token = "c"});
  EXPECT_THAT(ListJobs(), FailsWith(kUnauthenticated, "not know"));
  Connect({.token = WorkerToken()});
  EXPECT_THAT(ListJobs(), FailsWith(kPermissionDenied, "workers' credential"));
}

TEST_F(ServerTest, WorkersNeedTheirTokenOnASingleMachineToo) {
  worker_channel_ = channel_;
  EXPECT_THAT(Claim(), FailsWith(kUnauthenticated, "worker.token"));
  EXPECT_THAT(Call(&Workers::Heartbeat, {}), FailsWith(kUnauthenticated, "worker.token"));
  EXPECT_THAT(Collect(&Workers::ReadObject, {}), FailsWith(kUnauthenticated, "worker.token"));
  EXPECT_THAT(Write({}, v1::OBJECT_ROLE_REPORT, ""), FailsWith(kUnauthenticated, "worker.token"));
  EXPECT_THAT(Call(&Workers::CommitRows, {}), FailsWith(kUnauthenticated, "worker.token"));
  EXPECT_THAT(Call(&Workers::FinishTask, {}), FailsWith(kUnauthenticated, "worker.token"));
  using std::filesystem::perms;
  EXPECT_EQ(status(options_.data_dir / "worker.token").permissions(),
            perms::owner_read | perms::owner_write);
}

TEST_F(AccessTest, AnotherTenantCanNeitherSeeNorUseAnything) {
  ASSERT_OK(Upload("request_id: 'r'", {"x"}));
  const v1::Job job = RunJob();
  const std::string dataset = job.spec().train().dataset();

  Connect({.token = "b"});
  const auto is_missing = FailsWith(kNotFound, "does not exist");
  EXPECT_THAT(Call(&Datasets::GetDataset, Name(dataset)), is_missing);
  EXPECT_THAT(Call(&Datasets::DeleteDataset, Name(dataset)), is_missing);
  EXPECT_THAT(Call(&Models::GetModel, Name(job.model())), is_missing);
  EXPECT_THAT(Call(&Models::DeleteModel, Name(job.model())), is_missing);
  EXPECT_THAT(Collect(&Models::ExportModel, Name(job.model())), is_missing);
  EXPECT_THAT(Call(&Jobs::GetJob, Name(job.name())), is_missing);
  EXPECT_THAT(Call(&Jobs::CancelJob, Name(job.name())), is_missing);
  EXPECT_THAT(Call(&Jobs::DeleteJob, Name(job.name())), is_missing);
  EXPECT_THAT(Collect(&Jobs::WatchJob, Name(job.name())), is_missing);
  EXPECT_THAT(Collect(&Jobs::StreamRows, Name(job.name())), is_missing);
  EXPECT_THAT(Call(&Reports::GetReport, Name(job.report())), is_missing);
  EXPECT_THAT(Collect(&Reports::StreamPage, Name(job.report())), is_missing);
  EXPECT_THAT(Call(&Reports::ListDependencies, Text{"parent: '" + job.report() + "'"}), is_missing);
  for (const std::string& spec :
       {"train { dataset: '" + dataset + "' }", "sample { model: '" + job.model() + "' }"}) {
    EXPECT_THAT(Call(&Jobs::CreateJob, Text{"spec { " + spec + " }"}), is_missing);
  }
  EXPECT_EQ(DatasetCount(), 0);
  EXPECT_EQ(UploadedBytes(), 0);
  EXPECT_EQ(Must(Call(&Jobs::ListJobs, {})).jobs_size(), 0);
  EXPECT_EQ(Must(Call(&Models::ListModels, {})).models_size(), 0);
  // The model's name is free, and taking it leaves the first tenant's model alone.
  EXPECT_EQ(RunJob().model(), job.model());

  Connect({.token = "a"});
  EXPECT_EQ(Must(Call(&Models::GetModel, Name(job.model()))).model().job(), job.name());
  EXPECT_OK(Collect(&Jobs::StreamRows, Name(job.name())));
  EXPECT_OK(Call(&Reports::GetReport, Name(job.report())));
}

TEST_F(AccessTest, TooManyOpenCallsAreToldWhenToComeBack) {
  AllowOpenCalls(1);
  grpc::ClientContext watching;
  const auto reader = Jobs(channel_).WatchJob(&watching, Name(Submit()));
  v1::WatchJobResponse change;
  ASSERT_TRUE(reader->Read(&change));

  grpc::ClientContext context;
  v1::ListJobsResponse page;
  const grpc::Status refusal = Jobs(channel_).ListJobs(&context, {}, &page);
  EXPECT_THAT(FromGrpc(refusal), FailsWith(kResourceExhausted, "1 open_calls"));
  EXPECT_EQ(context.GetServerTrailingMetadata().count("grpc-retry-pushback-ms"), 1);
  details::Status details;
  ASSERT_TRUE(details.ParseFromString(refusal.error_details()));
  const auto of_type = [](const std::string& name) {
    return testing::Property(&google::protobuf::Any::type_url, "type.googleapis.com/" + name);
  };
  EXPECT_THAT(details.details(), testing::UnorderedElementsAre(of_type("google.rpc.QuotaFailure"),
                                                               of_type("google.rpc.RetryInfo")));
  Connect({.token = "b"});
  EXPECT_OK(ListJobs());

  watching.TryCancel();
  Connect({.token = "a"});
  Await([&] { return ListJobs().ok(); }, "the stream to end");
}

TEST_F(AccessTest, ARunningServerDropsATokenThatIsRemoved) {
  ASSERT_OK(ListJobs());
  folder_.Write("access.json", "{}");
  Await([&] { return absl::IsUnauthenticated(ListJobs()); }, "the new rules");
}

TEST_F(AccessTest, TlsServesOnlyThoseWhoTrustItsAuthority) {
  const TlsFiles authority = Certify("authority");
  options_.tls = Certify("server.test", authority);
  options_.tls.authority = "";
  Restart();
  Connect({.tls_files = {.authority = authority.certificate}, .token = "a"});
  EXPECT_OK(ListJobs());
  Connect({.tls_files = {.authority = Certify("stranger").certificate}, .token = "a"});
  EXPECT_THAT(ListJobs(), FailsWith(kUnavailable, ""));
  Connect({.token = "a"});
  EXPECT_THAT(ListJobs(), FailsWith(kUnavailable, ""));

  options_.tls.key = options_.access_file;
  EXPECT_THAT(TryRestart(), FailsWith(kInvalidArgument, "PEM"));
}

TEST_F(AccessTest, MutualTlsKnowsCallersByTheirCertificates) {
  Submit();
  const TlsFiles authority = Certify("authority");
  options_.tls = Certify("server.test", authority);
  Restart();
  Connect({.tls_files = Certify("worker.test", authority)});
  worker_channel_ = channel_;
  EXPECT_OK(Claim());
  Connect({.tls_files = Certify("app.test", authority)});
  EXPECT_EQ(DatasetCount(), 1);
  Connect({.tls_files = Certify("unknown.test", authority)});
  EXPECT_THAT(ListJobs(), FailsWith(kUnauthenticated, "certificate"));

  // Neither a token nor the right name makes up for the authority's signature.
  Connect({.tls_files = {.authority = authority.certificate}, .token = "a"});
  EXPECT_THAT(ListJobs(), FailsWith(kUnavailable, ""));
  TlsFiles forged = Certify("app.test", Certify("stranger"));
  forged.authority = authority.certificate;
  Connect({.tls_files = forged});
  EXPECT_THAT(ListJobs(), FailsWith(kUnavailable, ""));
}

TEST_F(AccessTest, ListeningBeyondLoopbackNeedsTlsAndAuthenticationOrAFlag) {
  for (const char* host : {"0.0.0.0", "[::]", "10.0.0.1", "127.0.0.1.example.com"}) {
    EXPECT_FALSE(IsLoopbackHost(host)) << host;
  }
  // The server does not take this spelling for loopback, but the test opens no port to others.
  options_.listen.host = "[::ffff:127.0.0.1]";
  EXPECT_THAT(TryRestart(), FailsWith(kFailedPrecondition, "--tls-cert"));
  options_.tls = Certify("server.test");
  EXPECT_OK(TryRestart());
  options_.access_file.clear();
  EXPECT_THAT(TryRestart(), FailsWith(kFailedPrecondition, "--access"));
  options_.tls = {};
  options_.insecure = true;
  EXPECT_OK(TryRestart());
}

}  // namespace
}  // namespace tabgen
