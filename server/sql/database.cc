#include "server/sql/database.h"

#include "core/status_macros.h"

namespace tabgen::sql {

absl::StatusOr<int64_t> Transaction::QueryNumber(std::string_view statement,
                                                 Parameters parameters) {
  ASSIGN_OR_RETURN(const auto rows, Query(statement, parameters));
  return rows.at(0).Int(0);
}

absl::Status Database::Transact(Access access, absl::FunctionRef<absl::Status(Transaction&)> body) {
  ASSIGN_OR_RETURN(std::unique_ptr<Transaction> txn, Begin(access));
  if (clock_) txn->now_ = clock_();
  RETURN_IF_ERROR(body(*txn));
  RETURN_IF_ERROR(txn->Commit());
  const auto topics = std::move(txn->topics_);
  const auto actions = std::move(txn->actions_);
  txn.reset();
  for (const auto& action : actions) action();
  for (const std::string& topic : topics) {
    changes_.Notify(topic);
    Relay(topic);
  }
  return absl::OkStatus();
}

}  // namespace tabgen::sql
