#include "core/columnar/schema.h"

#include "arrow/extension_type.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "arrow/util/key_value_metadata.h"

#include "core/columnar/ipc.h"

namespace tabgen {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;

TypePtr ScalarType(const RecordNode& node) {
  constexpr auto kMicros = arrow::TimeUnit::MICRO;
  switch (node.type) {
    case ValueType::kInteger:
      return arrow::int64();
    case ValueType::kDecimal:
      return arrow::float64();
    case ValueType::kBoolean:
      return arrow::boolean();
    case ValueType::kDate:
      return arrow::date32();
    case ValueType::kTimeOfDay:
      return arrow::time64(kMicros);
    case ValueType::kTimestamp:
      return arrow::timestamp(kMicros, node.column->time_format().offsets().empty() ? "" : "UTC");
    default:
      return arrow::utf8();
  }
}

TypePtr TupleType(const RecordNode& node) {
  TypePtr item = ScalarType(node.members.front());
  for (const RecordNode& member : node.members) {
    const TypePtr type = ScalarType(member);
    if (type->Equals(*item)) continue;
    if (!arrow::is_numeric(*type) || !arrow::is_numeric(*item)) return arrow::utf8();
    item = arrow::float64();
  }
  return arrow::list(item);
}

TypePtr TypeOf(const RecordNode* node);

arrow::FieldVector FieldsOf(const RecordNode& node) {
  arrow::FieldVector fields;
  for (const RecordNode& member : node.members) {
    fields.push_back(arrow::field(std::string(member.key), TypeOf(&member)));
  }
  return fields;
}

TypePtr TypeOf(const RecordNode* node) {
  if (node == nullptr) return arrow::utf8();
  const bool has_members = node->objects != nullptr || !node->members.empty();
  if (has_members + (node->lengths != nullptr) + (node->scalars != nullptr) > 1) {
    return arrow::utf8();
  }
  if (node->scalars != nullptr) return ScalarType(*node);
  if (node->is_map) {
    return arrow::map(arrow::utf8(), TypeOf(node->item ? node->item->Member("value") : nullptr));
  }
  if (node->lengths != nullptr) return arrow::list(TypeOf(node->item.get()));
  if (node->is_tuple) return TupleType(*node);
  // Parquet has no empty struct.
  return node->members.empty() ? arrow::utf8() : arrow::struct_(FieldsOf(*node));
}

TypePtr Prune(const TypePtr& type, const RecordNode& node);

arrow::FieldVector PruneFields(const arrow::FieldVector& fields, const RecordNode& node) {
  arrow::FieldVector kept;
  for (const auto& field : fields) {
    const RecordNode* const member = node.Member(field->name());
    if (member == nullptr) continue;
    if (const TypePtr type = Prune(field->type(), *member)) kept.push_back(field->WithType(type));
  }
  return kept;
}

// Null if nothing is left of it.
TypePtr Prune(const TypePtr& type, const RecordNode& node) {
  if (type->id() == arrow::Type::EXTENSION) {
    const TypePtr& storage = static_cast<const arrow::ExtensionType&>(*type).storage_type();
    const TypePtr pruned = Prune(storage, node);
    return pruned != nullptr && pruned->Equals(*storage) ? type : pruned;
  }
  if (type->id() == arrow::Type::STRUCT && type->num_fields() > 0) {
    const arrow::FieldVector fields = PruneFields(type->fields(), node);
    return fields.empty() ? nullptr : arrow::struct_(fields);
  }
  if (type->id() == arrow::Type::FIXED_SIZE_LIST && node.is_tuple) {
    return arrow::fixed_size_list(type->field(0), std::ssize(node.members));
  }
  if (node.item == nullptr) return type;
  if (type->id() == arrow::Type::MAP) {
    const auto& map = static_cast<const arrow::MapType&>(*type);
    const RecordNode* const value = node.item->Member("value");
    const TypePtr pruned = value == nullptr ? nullptr : Prune(map.item_type(), *value);
    if (pruned == nullptr || pruned->Equals(*map.item_type())) return type;
    return std::make_shared<arrow::MapType>(map.key_field(), map.item_field()->WithType(pruned));
  }
  const TypePtr pruned = Prune(type->field(0)->type(), *node.item);
  if (pruned == nullptr) return nullptr;
  const auto item = type->field(0)->WithType(pruned);
  if (type->id() == arrow::Type::FIXED_SIZE_LIST) {
    return arrow::fixed_size_list(item,
                                  static_cast<const arrow::FixedSizeListType&>(*type).list_size());
  }
  return type->id() == arrow::Type::LIST ? arrow::list(item) : arrow::large_list(item);
}

}  // namespace

arrow::Result<std::string> StoreSchema(const arrow::Schema& schema) {
  std::shared_ptr<const arrow::KeyValueMetadata> kept;
  if (schema.metadata() != nullptr && schema.metadata()->Contains("pandas")) {
    kept = arrow::key_value_metadata({"pandas"}, {*schema.metadata()->Get("pandas")});
  }
  return WriteIpcStream({.schema = arrow::schema(schema.fields(), kept)});
}

arrow::Result<std::shared_ptr<arrow::Schema>> OutputSchema(const v1::TableStorage& storage,
                                                           const RecordNode& root) {
  if (storage.arrow_schema().empty()) return arrow::schema(FieldsOf(root));
  ARROW_ASSIGN_OR_RAISE(const IpcStream stored,
                        ReadIpcStream(std::make_shared<arrow::Buffer>(storage.arrow_schema())));
  return arrow::schema(PruneFields(stored.schema->fields(), root), stored.schema->metadata());
}

}  // namespace tabgen
