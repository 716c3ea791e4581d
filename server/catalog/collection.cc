#include "server/catalog/collection.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "server/errors.h"

namespace tabgen {
namespace {

constexpr int kDefaultPageSize = 100;
constexpr int kMaxPageSize = 1000;

// The last resource of the page before.
struct Cursor {
  int64_t create_time = std::numeric_limits<int64_t>::max();
  std::string name;
};

absl::StatusOr<Cursor> ParsePageToken(const std::string& token) {
  Cursor cursor;
  if (token.empty()) return cursor;
  std::string text;
  if (!absl::WebSafeBase64Unescape(token, &text)) return InvalidPageError();
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, ' ');
  if (!absl::SimpleAtoi(parts.first, &cursor.create_time)) return InvalidPageError();
  cursor.name = parts.second;
  return cursor;
}

}  // namespace

absl::Status InvalidPageError() {
  return absl::InvalidArgumentError(
      "page_size must not be negative, and page_token must be empty or the previous page's "
      "next_page_token");
}

absl::Status ResourceTable::NotFound(const std::string& name) const {
  return AboutResource(name, absl::NotFoundError(absl::StrCat(name, " does not exist; list the ",
                                                              name_, " to see which do")));
}

absl::Status ResourceTable::Delete(sql::Transaction& txn, const Ref& ref) const {
  RETURN_IF_ERROR(GetRow(txn, ref).status());
  return txn.Execute(absl::StrCat("DELETE FROM ", name_, " WHERE tenant = $1 AND name = $2"),
                     {ref.tenant, ref.name});
}

absl::StatusOr<sql::Row> ResourceTable::GetRow(sql::Transaction& txn, const Ref& ref) const {
  RETURN_IF_ERROR(Check(ref.name));
  ASSIGN_OR_RETURN(auto rows, txn.Query(absl::StrCat("SELECT body FROM ", name_,
                                                     " WHERE tenant = $1 AND name = $2"),
                                        {ref.tenant, ref.name}));
  if (rows.empty()) return NotFound(ref.name);
  return std::move(rows.front());
}

absl::StatusOr<Page<sql::Row>> ResourceTable::ListRows(sql::Transaction& txn,
                                                       const PageRequest& request) const {
  ASSIGN_OR_RETURN(const Cursor cursor, ParsePageToken(request.token));
  if (request.size < 0 || (!request.token.empty() && !Check(cursor.name).ok())) {
    return InvalidPageError();
  }
  const int size = request.size == 0 ? kDefaultPageSize : std::min(request.size, kMaxPageSize);
  // The row after the page shows whether there is another page.
  ASSIGN_OR_RETURN(auto rows,
                   txn.Query(absl::StrCat("SELECT body, create_time, name FROM ", name_,
                                          " WHERE tenant = $1 AND (create_time, name) < ($2, $3)"
                                          " ORDER BY create_time DESC, name DESC LIMIT $4"),
                             {request.tenant, cursor.create_time, cursor.name, size + 1}));
  Page<sql::Row> page;
  size_t bytes = 0;
  for (sql::Row& row : rows) {
    bytes += std::get<sql::Bytes>(row.values.front()).data.size();
    if (std::ssize(page.items) == size || (bytes > kMaxResponseBytes && !page.items.empty())) {
      const sql::Row& last = page.items.back();
      page.next_token = absl::WebSafeBase64Escape(absl::StrCat(last.Int(1), " ", last.Text(2)));
      break;
    }
    page.items.push_back(std::move(row));
  }
  return page;
}

absl::Status ResourceTable::InsertRow(sql::Transaction& txn, const Ref& ref,
                                      std::string body) const {
  return txn.Execute(absl::StrCat("INSERT INTO ", name_,
                                  " (tenant, name, create_time, body) VALUES ($1, $2, $3, $4)"),
                     {ref.tenant, ref.name, sql::Micros(txn.now()), sql::Bytes{std::move(body)}});
}

}  // namespace tabgen
