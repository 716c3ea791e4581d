#include "core/text_input.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "arrow/buffer.h"
#include "arrow/io/compressed.h"
#include "arrow/io/memory.h"
#include "arrow/util/compression.h"
#include "arrow/util/utf8.h"

#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

constexpr std::string_view kByteOrderMark = "\uFEFF";

// Stops soon after `limit` bytes, since a small file can unpack to any size.
arrow::Result<std::string> Inflate(std::string_view packed, int64_t limit) {
  constexpr int64_t kBlockBytes = 1 << 20;
  ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto source =
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(packed));
  ARROW_ASSIGN_OR_RAISE(const auto stream,
                        arrow::io::CompressedInputStream::Make(codec.get(), source));
  std::string text;
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const auto block, stream->Read(kBlockBytes));
    if (block->size() == 0) return text;
    if (std::ssize(text) + block->size() > limit) return arrow::Status::CapacityError("");
    text.append(std::string_view(*block));
  }
}

absl::Status EncodingError(std::string_view text, size_t offset, std::string_view encoding) {
  return LineError(text, offset,
                   absl::StrCat("is not ", encoding.empty() ? "UTF-8" : Quoted(encoding),
                                " text; name the file's encoding with --encoding, such as "
                                "windows-1252 or utf-16, or save it as UTF-8"));
}

absl::StatusOr<std::string> ConvertToUtf8(std::string bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(encoding),
                     " is no known encoding; give --encoding a name that "
                     "`iconv -l` lists, such as windows-1252 or utf-16"));
  }
  const absl::Cleanup close = [&] { iconv_close(converter); };
  std::string text;
  char* in = bytes.data();
  size_t left = bytes.size();
  // The last round has no input, and lets out a letter that was waiting for an accent.
  for (bool last = false; !last;) {
    last = left == 0;
    std::array<char, 1 << 16> block;
    char* out = block.data();
    size_t room = block.size();
    const bool failed =
        iconv(converter, last ? nullptr : &in, &left, &out, &room) == SIZE_MAX && errno != E2BIG;
    text.append(block.data(), out);
    if (failed) return EncodingError(text, text.size(), encoding);
  }
  return text;
}

}  // namespace

bool IsText(std::string_view bytes) {
  arrow::util::InitializeUTF8();
  return bytes.find('\0') == std::string_view::npos && arrow::util::ValidateUTF8(bytes);
}

absl::Status LineError(std::string_view text, size_t offset, std::string_view problem) {
  int64_t line = 1;
  for (size_t i = 0; i < offset; ++i) {
    line += text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"));
  }
  return absl::InvalidArgumentError(absl::StrCat("line ", line, " ", problem));
}

absl::StatusOr<std::string> Gunzip(std::string_view packed, const ReadLimits& limits) {
  arrow::Result<std::string> text = Inflate(packed, limits.bytes);
  if (text.ok()) return *std::move(text);
  if (text.status().IsCapacityError()) {
    return absl::InvalidArgumentError(absl::StrCat("the file ", limits.PastBytes()));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the file is not whole gzip data (", text.status().message(),
                   "); compress it again, or drop .gz from its name if it is plain text"));
}

absl::StatusOr<std::string> DecodeText(std::string bytes, const std::string& encoding) {
  std::string text = std::move(bytes);
  if (!encoding.empty()) {
    ASSIGN_OR_RETURN(text, ConvertToUtf8(std::move(text), encoding));
  }
  if (!IsText(text)) {
    for (const std::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
      if (IsText(line)) continue;
      const size_t offset = line.data() - text.data();
      if (!arrow::util::ValidateUTF8(line)) return EncodingError(text, offset, encoding);
      return LineError(text, offset,
                       "holds a NUL byte; remove it, or pass --encoding utf-16le or utf-16be if "
                       "the file is in one of these");
    }
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (!text.ends_with('\n')) text.push_back('\n');
  return text;
}

}  // namespace tabgen
