// A binary resource is a header, a table of names, the links to other files, and then each resource as a list
// of tagged values. The last resource is the file's own.
#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "godot/read/bytes.hpp"
#include "godot/read/readers.hpp"

namespace diorama::godot {
namespace {

constexpr std::uint32_t kNewestBinaryFormat = 6;
constexpr std::size_t kLongestName = 1024;

/// The tags of the values that are not rows of kNumberTypes.
enum class Tag : std::uint32_t {  // NOLINT(performance-enum-size): it is read as four bytes.
  Nil = 1,
  Bool = 2,
  Int = 3,
  Float = 4,
  String = 5,
  NodePath = 22,
  Rid = 23,
  Object = 24,
  Dictionary = 26,
  Array = 30,
  Bytes = 31,
  Strings = 34,
  Int64 = 40,
  Double = 41,
  Callable = 42,
  Signal = 43,
  StringName = 44
};

/// A Real is a float, or a double in a file from a build of Godot with double precision.
enum class Scalar : std::uint8_t { Real, Float, Double, Int32, Int64 };

struct NumberType {
  std::uint32_t tag;
  std::string_view name;
  Scalar scalar;
  std::uint32_t width;
};

constexpr std::array<NumberType, 24> kNumberTypes{{
    {10, "Vector2", Scalar::Real, 2},
    {11, "Rect2", Scalar::Real, 4},
    {12, "Vector3", Scalar::Real, 3},
    {13, "Plane", Scalar::Real, 4},
    {14, "Quaternion", Scalar::Real, 4},
    {15, "AABB", Scalar::Real, 6},
    {16, "Basis", Scalar::Real, 9},
    {17, "Transform3D", Scalar::Real, 12},
    {18, "Transform2D", Scalar::Real, 6},
    {20, "Color", Scalar::Float, 4},
    {32, "PackedInt32Array", Scalar::Int32, 1},
    {33, "PackedFloat32Array", Scalar::Float, 1},
    {35, "PackedVector3Array", Scalar::Real, 3},
    {36, "PackedColorArray", Scalar::Float, 4},
    {37, "PackedVector2Array", Scalar::Real, 2},
    {45, "Vector2i", Scalar::Int32, 2},
    {46, "Rect2i", Scalar::Int32, 4},
    {47, "Vector3i", Scalar::Int32, 3},
    {48, "PackedInt64Array", Scalar::Int64, 1},
    {49, "PackedFloat64Array", Scalar::Double, 1},
    {50, "Vector4", Scalar::Real, 4},
    {51, "Vector4i", Scalar::Int32, 4},
    {52, "Projection", Scalar::Real, 16},
    {53, "PackedVector4Array", Scalar::Real, 4},
}};

/// A compressed file is blocks of Zstandard, after a table of their sizes.
std::string decompressed(std::string_view file) {
  constexpr std::uint32_t kZstandard = 2;
  ByteCursor cursor{file.substr(4)};
  if (cursor.next() != kZstandard)
    throw Unreadable{"this file is not compressed with Zstandard, as Godot 4 does"};
  const std::uint64_t blockSize = cursor.next();
  const std::uint64_t size = cursor.next();
  if (blockSize == 0) throw Unreadable{"the header of this compressed file is damaged"};
  ByteCursor sizes{cursor.take(4 * (size / blockSize + 1))};
  if (size > (std::uint64_t{16} << 20U) + 512 * file.size())
    throw Unreadable{"this file would unpack to more than 16 MiB plus 512 times its size", 0, "limit"};

  std::string bytes(size, '\0');
  for (std::uint64_t at = 0; at < size; at += blockSize) {
    const std::string_view block = cursor.take(sizes.next());
    const std::size_t wanted = std::min(blockSize, size - at);
    if (ZSTD_decompress(bytes.data() + at, wanted, block.data(), block.size()) != wanted)
      throw Unreadable{"a compressed block of this file is damaged"};
  }
  return bytes;
}

class BinaryReader {
 public:
  /// The file's offsets count from the start of `bytes`, and its header is at `header`.
  BinaryReader(std::string_view bytes, std::size_t header, File& file)
      : bytes_(bytes), cursor_{bytes.substr(header)}, file_(file) {}

  void read() {
    const bool hasUids = readHeader();
    for (std::uint32_t count = cursor_.next(); count > 0; --count)
      names_.push_back(shortText(cursor_.next()));
    for (std::uint32_t count = cursor_.next(); count > 0; --count) links_.push_back(link(hasUids));
    std::vector<std::pair<std::string, std::uint64_t>> places;
    for (std::uint32_t count = cursor_.next(); count > 0; --count) {
      std::string id = shortText(cursor_.next());
      if (id.starts_with("local://")) id.erase(0, 8);
      places.emplace_back(std::move(id), cursor_.next<std::uint64_t>());
    }
    if (places.empty()) throw Unreadable{"this file holds no resource"};
    places.back().first.clear();
    for (auto& [id, offset] : places) readResource(std::move(id), offset);
    file_.main = internal_.back();
    if (file_.main->type == "PackedScene") unbundleScene(file_.main->properties["_bundled"], file_);
  }

 private:
  /// Returns whether links have UIDs.
  bool readHeader() {
    constexpr std::uint32_t kHasUids = 2;
    constexpr std::uint32_t kHasDoubles = 4;
    constexpr std::uint32_t kHasScriptClass = 8;
    constexpr std::size_t kReservedBytes = 44;
    if (cursor_.next() != 0) throw Unreadable{"this file is big-endian; save it again in Godot"};
    cursor_.next();
    if (cursor_.next() < 4) throw Unreadable{std::string(kFromGodot3)};
    cursor_.next();
    if (const std::uint32_t format = cursor_.next(); format > kNewestBinaryFormat)
      throw Unreadable{
          fmt::format("this has format {}, which is from a newer Godot than Diorama knows", format)};
    text(cursor_.next());
    cursor_.next<std::uint64_t>();
    const std::uint32_t flags = cursor_.next();
    const std::uint64_t uid = nextUid();
    if ((flags & kHasUids) != 0) file_.uid = uid;
    if ((flags & kHasScriptClass) != 0) text(cursor_.next());
    cursor_.take(kReservedBytes);
    hasDoubles_ = (flags & kHasDoubles) != 0;
    return (flags & kHasUids) != 0;
  }

  std::uint64_t nextUid() { return std::max<std::int64_t>(cursor_.next<std::int64_t>(), 0); }

  const Resource* link(bool hasUid) {
    Resource& link =
        file_.resources.emplace_back(Resource{.type = text(cursor_.next()), .file = &file_, .isLink = true});
    link.path = text(cursor_.next());
    if (hasUid) link.uid = nextUid();
    return &link;
  }

  void readResource(std::string id, std::uint64_t offset) {
    const std::size_t here = bytes_.size() - cursor_.rest.size();
    if (offset < here) throw Unreadable{"the resources of this file overlap; it is damaged"};
    cursor_.take(offset - here);
    Resource& resource = file_.resources.emplace_back(Resource{text(cursor_.next()), std::move(id), &file_});
    for (std::uint32_t count = cursor_.next(); count > 0; --count) {
      std::string property = name();
      resource.properties.own.push_back({std::move(property), &file_.values.emplace_back(value(0))});
    }
    internal_.push_back(&resource);
  }

  std::string text(std::uint32_t size) {
    const std::string_view bytes = cursor_.take(size);
    return validText(bytes.substr(0, bytes.find('\0')));
  }

  /// A name is copied for each use, so a long one could ask for any amount of memory.
  std::string shortText(std::uint32_t size) {
    std::string name = text(size);
    if (name.size() > kLongestName)
      throw Unreadable{fmt::format("a name is longer than {} bytes", kLongestName), 0, "limit"};
    return name;
  }

  std::string name() {
    constexpr std::uint32_t kSpeltOut = 0x80000000;
    const std::uint32_t index = cursor_.next();
    return (index & kSpeltOut) != 0 ? shortText(index & ~kSpeltOut) : entry(names_, index);
  }

  template <class T>
  static const T& entry(const std::vector<T>& table, std::uint32_t index) {
    if (index >= table.size()) throw Unreadable{"an index is past the end of its table; the file is damaged"};
    return table[index];
  }

  double scalar(Scalar type) {
    if (type == Scalar::Int32) return cursor_.next<std::int32_t>();
    if (type == Scalar::Int64) return static_cast<double>(cursor_.next<std::int64_t>());
    return type == Scalar::Double || (type == Scalar::Real && hasDoubles_) ? cursor_.next<double>()
                                                                           : cursor_.next<float>();
  }

  Variant numbers(std::uint32_t tag) {
    const auto* type = std::ranges::find(kNumberTypes, tag, &NumberType::tag);
    if (type == kNumberTypes.end())
      throw Unreadable{fmt::format("a value has the unknown type {}; the file is damaged", tag)};
    Variant list{.kind = Variant::Kind::Numbers, .text = std::string(type->name)};
    const std::uint64_t items = type->name.starts_with("Packed") ? cursor_.next() : 1;
    for (std::uint64_t count = items * type->width; count > 0; --count)
      list.numbers.push_back(scalar(type->scalar));
    return list;
  }

  Variant nodePath() {
    constexpr std::uint16_t kAbsolute = 0x8000;
    const auto names = cursor_.next<std::uint16_t>();
    const auto subnames = cursor_.next<std::uint16_t>();
    Variant path{.kind = Variant::Kind::NodePath, .text = (subnames & kAbsolute) != 0 ? "/" : ""};
    for (int index = 0; index < names; ++index) path.text += (index > 0 ? "/" : "") + name();
    for (int index = 0; index < (subnames & ~kAbsolute); ++index) path.text += ":" + name();
    return path;
  }

  Variant object() {
    enum Form : std::uint8_t { None, Link, Internal, ListedLink };
    const std::uint32_t form = cursor_.next();
    if (form == None) return {};
    if (form > ListedLink) throw Unreadable{"a reference to a resource is damaged"};
    return {.kind = Variant::Kind::Resource,
            .resource =
                form == Link ? link(false) : entry(form == Internal ? internal_ : links_, cursor_.next())};
  }

  Variant collection(Tag tag, int depth) {
    const bool isDictionary = tag == Tag::Dictionary;
    Variant list{.kind = isDictionary ? Variant::Kind::Dictionary : Variant::Kind::Array};
    // The top bit of the count is a flag that Godot no longer uses.
    for (std::uint64_t count = (cursor_.next() & 0x7FFFFFFFULL) * (isDictionary ? 2 : 1); count > 0;
         --count) {
      list.items.push_back(tag == Tag::Strings
                               ? Variant{.kind = Variant::Kind::String, .text = text(cursor_.next())}
                               : value(depth + 1));
    }
    return list;
  }

  Variant value(int depth) {
    if (depth > kDeepestValue)
      throw Unreadable{fmt::format("a value is more than {} levels deep", kDeepestValue), 0, "limit"};
    const auto number = [&](Scalar type) {
      return Variant{.kind = Variant::Kind::Number, .number = scalar(type)};
    };
    switch (const auto tag = cursor_.next<Tag>()) {
      case Tag::Rid:
        cursor_.next();
        return {};
      case Tag::Nil:
      case Tag::Callable:
      case Tag::Signal:
        return {};
      case Tag::Bool:
        return {.kind = Variant::Kind::Bool, .number = scalar(Scalar::Int32)};
      case Tag::Int:
        return number(Scalar::Int32);
      case Tag::Int64:
        return number(Scalar::Int64);
      case Tag::Float:
        return number(Scalar::Real);
      case Tag::Double:
        return number(Scalar::Double);
      case Tag::String:
      case Tag::StringName:
        return {.kind = Variant::Kind::String, .text = text(cursor_.next())};
      case Tag::NodePath:
        return nodePath();
      case Tag::Object:
        return object();
      case Tag::Dictionary:
      case Tag::Array:
      case Tag::Strings:
        return collection(tag, depth);
      case Tag::Bytes: {
        Variant bytes{.kind = Variant::Kind::Bytes, .text = std::string(cursor_.take(cursor_.next()))};
        cursor_.take((4 - bytes.text.size() % 4) % 4);
        return bytes;
      }
      default:
        return numbers(static_cast<std::uint32_t>(tag));
    }
  }

  std::string_view bytes_;
  ByteCursor cursor_;
  File& file_;
  bool hasDoubles_ = false;
  std::vector<std::string> names_;
  std::vector<const Resource*> links_;
  /// Those read so far, which are all that a value may name. So none contains itself.
  std::vector<const Resource*> internal_;
};

}  // namespace

bool isBinaryResource(std::string_view bytes) {
  return bytes.starts_with("RSRC") || bytes.starts_with("RSCC");
}

void readBinaryResource(std::string_view bytes, File& file) {
  if (bytes.starts_with("RSCC")) {
    BinaryReader(decompressed(bytes), 0, file).read();
  } else {
    BinaryReader(bytes, 4, file).read();
  }
}

}  // namespace diorama::godot
