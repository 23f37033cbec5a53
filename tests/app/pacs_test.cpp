#include "io/pacs/pacs.hpp"

#include <csignal>

#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/support/loopback.hpp"

namespace tessera::test {
namespace {

/// A study of 20 slices on a server.
struct Archive {
  explicit Archive(const std::string& settings = {}, std::vector<std::string> flags = {}) : orthanc(settings) {
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    write_series(folder / "ct", scan,
                 {{"SpecificCharacterSet", "ISO_IR 192"},
                  {"PatientName", "Müller^Zoë"},
                  {"PatientID", "P-17"},
                  {"StudyDate", "20240302"}});
    flags.push_back(folder / "ct");
    require_success(ask("send", flags));
  }

  Program::Ending ask(const std::string& service, const std::vector<std::string>& words = {},
                      const std::string& server = {}) const {
    return cli({"pacs", service, "--server", server.empty() ? orthanc.address() : server}, words);
  }

  Program::Ending get(std::vector<std::string> words = {}, const std::string& server = {}) const {
    words.insert(words.end(), {"--study", "1.2.3", "-o", folder / "got"});
    return ask("get", words, server);
  }

  void check_failed(const Program::Ending& ending, const std::string& cause) const {
    CHECK(ending.status == 1);
    CHECK_THAT(ending.err, ContainsSubstring(cause));
    CHECK_FALSE(std::filesystem::exists(folder / "got"));
  }

  TemporaryFolder folder;
  Image scan = random_patches({48, 40, 20}, 50, 2, 1);
  Orthanc orthanc;
};

/// Makes NAME.crt and NAME.key, for a host of this name; signed by itself unless an authority is given.
void make_certificate(const io::Path& name, const std::string& host, const std::string& authority = {}) {
  std::vector<std::string> words{"openssl",  "req",
                                 "-x509",    "-newkey",
                                 "rsa:2048", "-nodes",
                                 "-subj",    "/CN=" + host,
                                 "-keyout",  name.string() + ".key",
                                 "-out",     name.string() + ".crt"};
  if (!authority.empty()) words.insert(words.end(), {"-CA", authority + ".crt", "-CAkey", authority + ".key"});
  INFO(OtherProgram(words).output());
  REQUIRE(std::filesystem::exists(name.string() + ".crt"));
}

}  // namespace

TEST_CASE_METHOD(Archive, "a study on a PACS is found by patient, date and modality") {
  const auto matches = [&](std::vector<std::string> words) {
    words.emplace_back("--json");
    return Json::parse(ask("find", words).out)["studies"];
  };
  const Json study = matches({"--patient", "müller zoë", "--date", "2024-03-01..", "--modality", "ct"}).at(0);
  CHECK((study["patient_name"] == "Müller^Zoë" && study["date"] == "2024-03-02" &&
         study["series"][0]["instances"] == 20));
  CHECK(matches({"--patient", "P-17", "--date", "2024-03-02"}).size() == 1);
  for (const auto& [flag, value] : {std::pair("--patient", "Miller"), {"--date", "..2024-03-01"}, {"--modality", "MR"}})
    CHECK(matches({flag, value}).empty());
  CHECK(ask("find", {"--date", "2.3.2024"}).status == 2);

  REQUIRE(ask("add", {"ward"}).status == 0);
  CHECK_THAT(ask("echo", {}, "ward").out, ContainsSubstring("ward answers, without encryption"));
  REQUIRE(cli({"pacs", "remove", "ward"}).status == 0);
  CHECK(ask("echo", {}, "ward").status == 2);
}

TEST_CASE_METHOD(Archive, "a series arrives whole by C-GET and by C-MOVE, which listens no longer than it runs") {
  pacs::Server server = pacs::server_named(orthanc.address());
  server.move = GENERATE(false, true);
  server.own_port = orthanc.return_port;
  Context context;
  double progress = 0;
  context.on_progress = [&](const Progress& now) { progress = now.fraction; };
  const auto folders = pacs::retrieve(server, pacs::find_series(server, "1.2.3", {}, context), folder / "got", context);
  CHECK(values_of(open(folders.at(0))) == values_of(scan));
  CHECK(progress == 1);
  CHECK_FALSE(is_listening(orthanc.return_port));
}

TEST_CASE_METHOD(Archive, "a refusal, a time-out, a dropped line and a partial series are named, and leave nothing") {
  check_failed(get({}, text("ARCHIVE@127.0.0.1:{}", free_port())), "no connection could be made");
  check_failed(get({}, text("OTHER@127.0.0.1:{}", orthanc.port)), "refused the association");
  check_failed(get({"--tls", "required"}), "may not offer TLS");
  check_failed(get({"--timeout", "1"}, FailingLine(orthanc.port, 0, FailingLine::Fault::silence).address()),
               "timed out");
  check_failed(get({"--timeout", "3"}, FailingLine(orthanc.port, 40'000, FailingLine::Fault::silence).address()),
               "timed out");
  check_failed(get({}, FailingLine(orthanc.port, 40'000, FailingLine::Fault::drop).address()), "dropped");
  check_failed(get({"--move", "--own-port", text("{}", free_port())}), "must know this computer as TESSERA");
  check_failed(ask("get", {"--study", "9.9", "-o", folder / "got"}), "has no study 9.9");
  orthanc.lose_a_file();
  check_failed(get(), "of its 20 images arrived");
  check_failed(get({"--move", "--own-port", text("{}", orthanc.return_port)}), "of its 20 images arrived");
}

TEST_CASE_METHOD(Archive, "a retrieval stops at once when it is interrupted, and leaves nothing") {
  const FailingLine line(orthanc.port, 40'000, FailingLine::Fault::silence);
  const Program program(
      {"pacs", "get", "--server", line.address(), "--study", "1.2.3", "--timeout", "9999", "-o", folder / "got"});
  while (!line.has_failed()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(program.process(), SIGINT);
  CHECK(program.wait().status == 130);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE_METHOD(Archive, "each file that is sent gets its own status") {
  write_text(folder / "notes.txt", "no image");
  const auto mixed = ask("send", {folder / "ct/0.dcm", folder / "notes.txt"});
  CHECK(mixed.status == 1);
  CHECK_THAT(mixed.out, ContainsSubstring("0.dcm: stored") && ContainsSubstring("notes.txt: not sent"));
  const auto cut = ask("send", {folder / "ct"}, FailingLine(orthanc.port, 1000, FailingLine::Fault::drop).address());
  CHECK(cut.status == 1);
  CHECK_THAT(cut.out,
             ContainsSubstring(": stored") && ContainsSubstring(": not confirmed") && ContainsSubstring(": not sent"));
}

TEST_CASE("TLS is used where the server speaks it, and only with a certificate that is trusted for that host") {
  const TemporaryFolder keys;
  make_certificate(keys / "authority", "authority");
  make_certificate(keys / "server", "localhost", keys / "authority");
  make_certificate(keys / "own", "own");
  const std::vector<std::string> own{"--certificate", keys / "own.crt", "--key", keys / "own.key"};
  const auto trusting = [&](const char* file, std::vector<std::string> words) {
    words.insert(words.end(), {"--trust", keys / file});
    return words;
  };
  const Archive archive(
      text(R"("DicomTlsEnabled": true, "DicomTlsCertificate": "{0}/server.crt", "DicomTlsPrivateKey": "{0}/server.key",
                                "DicomTlsTrustedCertificates": "{0}/own.crt",)",
           keys.path().string()),
      trusting("server.crt", own));
  const std::string by_name = text("ARCHIVE@localhost:{}", archive.orthanc.port);
  archive.check_failed(archive.get(own), "certificate is not trusted");
  archive.check_failed(archive.get(trusting("authority.crt", own)), "hostname mismatch");
  archive.check_failed(archive.get(trusting("server.crt", {})), "may want one from this computer");
  archive.check_failed(archive.get({"--tls", "off"}), "whether it needs TLS");
  CHECK_THAT(archive.ask("echo", trusting("authority.crt", own), by_name).out, ContainsSubstring("with TLS"));
  REQUIRE(archive.get(trusting("authority.crt", own), by_name).status == 0);
  CHECK(values_of(open(archive.folder / "got")) == values_of(archive.scan));
}

TEST_CASE_METHOD(Archive, "a certificate to trust means TLS, and a connection without it says so") {
  make_certificate(folder / "server", "localhost");
  const auto trusting = ask("send", {folder / "ct", "--trust", folder / "server.crt"});
  CHECK((trusting.status == 1 && trusting.out.empty()));
  CHECK_THAT(trusting.err, ContainsSubstring("may not offer TLS"));
  CHECK_THAT(ask("send", {folder / "ct", "--trust", folder / "none.pem"}).err, ContainsSubstring("none.pem"));
  CHECK(ask("send", {folder / "ct", "--trust", folder / "server.crt", "--tls", "off"}).status == 2);

  for (const auto& ending : {ask("send", {folder / "ct"}), ask("find"), get()})
    CHECK_THAT(ending.err, ContainsSubstring("not encrypted"));
}

TEST_CASE("a server that has once answered with TLS is sent nothing in the clear") {
  const TemporaryFolder folder;
  setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
  make_certificate(folder / "server", "localhost");
  write_slice(folder / "slice.dcm", 0, 0);
  const int port = free_port();
  const auto send = [&](const std::vector<std::string>& flags) {
    return cli({"pacs", "send", "--server", text("ARCHIVE@127.0.0.1:{}", port), folder / "slice.dcm"}, flags);
  };
  {
    const Orthanc secure(
        text(R"("DicomTlsEnabled": true, "DicomTlsCertificate": "{0}.crt", "DicomTlsPrivateKey": "{0}.key",
                                 "DicomTlsTrustedCertificates": "{0}.crt",)",
             (folder / "server").string()),
        port);
    const auto sent = send(
        {"--trust", folder / "server.crt", "--certificate", folder / "server.crt", "--key", folder / "server.key"});
    CHECK((sent.status == 0 && sent.err.find("not encrypted") == std::string::npos));
  }
  const Orthanc impostor({}, port);
  const auto refused = send({});
  CHECK((refused.status == 1 && refused.out.empty()));
  CHECK_THAT(refused.err, ContainsSubstring("has answered with TLS before"));
  CHECK(send({"--tls", "off"}).status == 0);
}

}  // namespace tessera::test
