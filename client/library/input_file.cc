#include "client/library/input_file.h"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 20;

absl::Status ReadError(int error, const std::filesystem::path& path) {
  return absl::ErrnoToStatus(error, "cannot read " + path.string());
}

}  // namespace

absl::StatusOr<InputFile> InputFile::Open(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return ReadError(EISDIR, path);
  InputFile file;
  file.path_ = path;
  file.stream_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file.stream_) return ReadError(errno, path);
  if (!std::filesystem::is_regular_file(path, ignored)) {
    auto copy = std::make_unique<std::stringstream>();
    *copy << file.stream_->rdbuf();
    file.stream_ = std::move(copy);
  }

  absl::crc32c_t crc{0};
  while (true) {
    ASSIGN_OR_RETURN(const std::string piece, file.ReadPiece(file.size_));
    if (piece.empty()) break;
    crc = absl::ExtendCrc32c(crc, piece);
    file.size_ += std::ssize(piece);
  }
  file.crc32c_ = static_cast<uint32_t>(crc);
  return file;
}

absl::StatusOr<std::string> InputFile::ReadPiece(int64_t offset) {
  std::string piece(kPieceBytes, '\0');
  stream_->clear();
  stream_->seekg(offset).read(piece.data(), kPieceBytes);
  if (stream_->bad()) return ReadError(EIO, path_);
  piece.resize(stream_->gcount());
  return piece;
}

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path) {
  constexpr int kMostMebibytes = 64;
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    return ReadError(EISDIR, path);
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) return ReadError(errno, path);
  std::string contents;
  for (std::string piece(kPieceBytes, '\0'); file;) {
    contents.append(piece, 0, file.read(piece.data(), kPieceBytes).gcount());
    if (contents.size() > kMostMebibytes * kPieceBytes) {
      return absl::InvalidArgumentError(absl::StrCat(path.string(), " has over ", kMostMebibytes,
                                                     " MiB; check that it is the right file"));
    }
  }
  if (file.bad()) return ReadError(EIO, path);
  return contents;
}

}  // namespace tabgen
