#include "core/columnar/writer.h"

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "arrow/extension_type.h"
#include "arrow/record_batch.h"
#include "arrow/type.h"

#include "core/arrow_status.h"
#include "core/columnar/ipc.h"
#include "core/columnar/scalar_array.h"
#include "core/columnar/schema.h"
#include "core/nested/record_tree.h"

namespace tabgen {
namespace {

using ArrayDataPtr = std::shared_ptr<arrow::ArrayData>;
using Holds = RecordNode::Holds;
using Sources = std::span<const ValueSource>;
using TypePtr = std::shared_ptr<arrow::DataType>;

arrow::Result<ArrayDataPtr> BuildArray(const TypePtr& type, bool nullable, Sources sources);

// An array of structs or lists, which lacks all but its validity.
arrow::Result<ArrayDataPtr> StartContainer(const TypePtr& type, bool nullable, Sources sources) {
  std::string valid;
  for (const ValueSource& source : sources) {
    valid.push_back(static_cast<char>(!nullable || source.holds() >= Holds::kMembers));
  }
  ARROW_ASSIGN_OR_RAISE(const auto validity, ValidityBitmap(valid));
  return arrow::ArrayData::Make(type, std::ssize(sources), {validity});
}

arrow::Result<ArrayDataPtr> BuildMember(const arrow::Field& field, std::string_view key,
                                        Sources objects) {
  std::vector<ValueSource> members(objects.begin(), objects.end());
  const RecordNode* object = nullptr;
  const RecordNode* member = nullptr;
  for (ValueSource& source : members) {
    if (source.node == nullptr) continue;
    if (std::exchange(object, source.node) != source.node) member = source.node->Member(key);
    source.node = member;
  }
  return BuildArray(field.type(), field.nullable(), members);
}

// A map's fields may have any names.
arrow::Result<ArrayDataPtr> BuildStruct(const TypePtr& type, bool nullable, Sources sources,
                                        bool is_map_entry = false) {
  ARROW_ASSIGN_OR_RAISE(ArrayDataPtr array, StartContainer(type, nullable, sources));
  for (int i = 0; i < type->num_fields(); ++i) {
    std::string_view key = type->field(i)->name();
    if (is_map_entry) key = i == 0 ? "key" : "value";
    ARROW_ASSIGN_OR_RAISE(array->child_data.emplace_back(),
                          BuildMember(*type->field(i), key, sources));
  }
  return array;
}

void AppendItems(const ValueSource& list, std::vector<ValueSource>& items) {
  const Holds holds = list.holds();
  if (holds == Holds::kMembers) {
    for (const RecordNode& member : list.node->members) items.push_back({&member, list.row});
  } else if (holds == Holds::kItems) {
    std::vector<int32_t> rows;
    list.node->ItemRows(list.row, rows);
    for (const int32_t row : rows) items.push_back({list.node->item.get(), row});
  }
}

arrow::Result<ArrayDataPtr> BuildList(const TypePtr& type, bool nullable, Sources sources) {
  ARROW_ASSIGN_OR_RAISE(ArrayDataPtr array, StartContainer(type, nullable, sources));
  const bool is_fixed = type->id() == arrow::Type::FIXED_SIZE_LIST;
  std::vector<ValueSource> items;
  std::vector<int32_t> offsets = {0};
  for (const ValueSource& source : sources) {
    AppendItems(source, items);
    if (is_fixed) {
      items.resize(offsets.back() +
                   static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    }
    offsets.push_back(static_cast<int32_t>(items.size()));
  }
  if (type->id() == arrow::Type::LARGE_LIST) {
    array->buffers.push_back(
        arrow::Buffer::FromVector(std::vector<int64_t>(offsets.begin(), offsets.end())));
  } else if (!is_fixed) {
    array->buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
  }
  const arrow::Field& item = *type->field(0);
  ARROW_ASSIGN_OR_RAISE(array->child_data.emplace_back(),
                        type->id() == arrow::Type::MAP
                            ? BuildStruct(item.type(), false, items, /*is_map_entry=*/true)
                            : BuildArray(item.type(), item.nullable(), items));
  return array;
}

arrow::Result<ArrayDataPtr> BuildArray(const TypePtr& type, bool nullable, Sources sources) {
  switch (type->id()) {
    case arrow::Type::EXTENSION: {
      const TypePtr& storage = static_cast<const arrow::ExtensionType&>(*type).storage_type();
      ARROW_ASSIGN_OR_RAISE(ArrayDataPtr array, BuildArray(storage, nullable, sources));
      array->type = type;
      return array;
    }
    case arrow::Type::STRUCT:
      return BuildStruct(type, nullable, sources);
    case arrow::Type::LIST:
    case arrow::Type::LARGE_LIST:
    case arrow::Type::FIXED_SIZE_LIST:
    case arrow::Type::MAP:
      return BuildList(type, nullable, sources);
    default:
      return BuildScalarArray(type, nullable, sources);
  }
}

arrow::Result<std::string> Encode(const TextRows& rows) {
  const RecordNode root = BuildRecordTree(rows);
  ARROW_ASSIGN_OR_RAISE(const auto schema, OutputSchema(rows.layout.storage(), root));
  std::vector<ValueSource> records;
  for (int32_t row = rows.begin; row < rows.end; ++row) records.push_back({&root, row});
  arrow::ArrayDataVector columns;
  for (const auto& field : schema->fields()) {
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), BuildMember(*field, field->name(), records));
  }
  const auto batch = arrow::RecordBatch::Make(schema, std::ssize(records), std::move(columns));
  ARROW_RETURN_NOT_OK(batch->Validate());
  return WriteIpcStream({schema, {batch}});
}

}  // namespace

absl::StatusOr<std::string> EncodeArrowStream(const TextRows& rows) {
  return FromArrow(Encode(rows));
}

}  // namespace tabgen
