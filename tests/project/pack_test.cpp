#include <diorama/pack.hpp>

#include "assets/digest.hpp"
#include "assets/pack/zip.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/lua_strings.hpp"
#include "compose/parameters/expressions.hpp"
#include "support/gltf_sample.hpp"
#include "world/state.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each node's address, place and material, which tell two worlds apart.
std::vector<std::string> packedWorldLines(const std::shared_ptr<FileSource>& files, const std::string& path,
                                          const Value& args = {}) {
  World world({files});
  must(world.loadWith(path, args));
  if (hasErrors(world.diagnostics())) throw std::runtime_error(Error{world.diagnostics()}.text());
  std::vector<std::string> lines;
  world.forEach([&](NodeId node) {
    lines.push_back(world.address(node) + Value(world.worldMatrix(node).position()).text() +
                    world.get(node, "material.color").text());
  });
  return lines;
}

class Packs : public testing::Test {
 protected:
  Packs() {
    GltfSample model;
    model.set("images", R"([{"uri": "../maps/a.png"}])").set("textures", R"([{"source": 0}])");
    model.set("materials", R"([{"emissiveTexture": {"index": 0}}])").setPrimitive("material", "0");
    files->write("p/models/m.gltf", model.json.text());
    files->write("p/models/m.bin", model.binary);
    files->write("p/maps/a.png", onePixelPng(1));
    files->write("p/maps/b.png", onePixelPng(2));
    files->write("p/maps/brick.json", R"({"base": "stone.json", "color": "#a33"})");
    files->write("p/maps/stone.json", R"({"map": "b.png"})");
    files->write("p/data.txt", "words");
    files->write("p/unused.txt", "words");
    files->write("p/diorama.project.json", "{}");
    files->write("p/lua/tower.lua", R"(-- "../unused.txt"
      return function() return { { prefab = "../floor.scene.json", name = "v1.0" } } end)");
    files->write("p/floor.scene.json", R"({"guid": "floor", "nodes": {"slab": {"mesh": {"kind": "box"}}}})");
    files->write("p/lamp.scene.json",
                 R"({"nodes": {"body": {"model": "models/m.gltf", "position": [0, 1, 0]}}})");
    files->write(kMain, R"({"nodes": {
      "a": {"prefab": "../lamp.scene.json", "overrides": {"body/[0]": {"position": [2, 0, 0]}}},
      "wall": {"mesh": {"kind": "box"}, "material": {"base": "../maps/brick.json"}},
      "b": {"prefab": "../lamp.scene.json", "components": {"Sign": {"text": {"$asset": "../data.txt"}}}},
      "tower": {"make": {"fn": "../lua/tower.lua"}}}})");
  }

  Result<Pack> pack(const std::string& scene = kMain) const { return makePack(scene, {.source = {files}}); }

  static std::shared_ptr<MemoryFiles> holding(const std::string& bytes) {
    auto only = std::make_shared<MemoryFiles>();
    only->write("out/t.pack", bytes);
    return only;
  }

  static std::string refusalOf(const std::string& bytes) {
    const auto scene = Assets(holding(bytes)).scene("out/t.pack");
    return scene ? "it opens" : scene.error().text();
  }

  /// The pack, unzipped, changed and zipped again.
  std::string repacked(
      const std::function<void(Value& manifest, std::map<std::string, std::string>& entries)>& change) const {
    const auto zip = must(ZipReader::open(must(pack()).bytes));
    Value manifest = must(Value::parse(must(zip->read("pack.json"))));
    std::map<std::string, std::string> entries;
    for (const Value& asset : manifest["assets"].items()) {
      for (const Value& artifact : asset["artifacts"].items())
        entries[artifact["path"].asString()] = must(zip->read(artifact["path"].asString()));
    }
    change(manifest, entries);
    entries["pack.json"] = manifest.text();
    std::vector<ZipEntry> list;
    list.reserve(entries.size());
    for (const auto& [name, bytes] : entries) list.push_back({name, bytes});
    return must(writeZip(list));
  }

  static constexpr const char* kMain = "p/levels/main.scene.json";
  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
};

TEST_F(Packs, GiveTheSameWorldWithoutTheirSources) {
  const Pack made = must(pack());
  EXPECT_TRUE(made.warnings.empty());
  EXPECT_EQ(packedWorldLines(holding(made.bytes), "out/t.pack"), packedWorldLines(files, kMain));
}

TEST_F(Packs, HoldWhatIsUsedAndNothingElse) {
  const Pack made = must(pack());
  Assets assets(holding(made.bytes));
  for (const char* name : {"models/m.bin", "maps/a.png", "maps/b.png", "maps/stone.json", "data.txt",
                           "lua/tower.lua", "floor.scene.json"}) {
    EXPECT_EQ(codeOf(assets.files().read(std::string("out/t.pack!/") + name)), "ok") << name;
  }
  EXPECT_EQ(codeOf(assets.files().read("out/t.pack!/unused.txt")), "missing-file");
  EXPECT_EQ(made.files.size(), 11);
  EXPECT_EQ(must(makePack(kMain, {{files}, {"p/unused.txt", "p/models/m.bin", kMain}})).files.size(), 12);
}

TEST_F(Packs, FollowTheEnvelope) {
  const auto zip = must(ZipReader::open(must(pack()).bytes));
  const Value manifest = must(Value::parse(must(zip->read("pack.json"))));
  EXPECT_EQ(manifest["schemaVersion"].asString(), "2.0.0");
  const Value& main = manifest["assets"][0];
  EXPECT_EQ(main["guid"].asString(), guidFromPath("levels/main.scene.json"));
  EXPECT_EQ(main["refs"], Value(Value::Array{guidFromPath("lamp.scene.json"), guidFromPath("maps/brick.json"),
                                             guidFromPath("data.txt"), guidFromPath("lua/tower.lua")}));
  EXPECT_EQ(main["payload"]["entities"]["b"]["instance"]["source"], Value(0));
  // From `printf words | sha256sum`.
  EXPECT_EQ(manifest["assets"][3]["artifacts"][0], must(Value::parse(R"({"path": "data.txt",
    "mediaType": "application/octet-stream", "byteLength": 5, "integrity": {"algorithm": "sha256",
    "digest": "dba36bffa5cab0f922d087a3aeb179f9d4e745df40b323e1b1471402848c8a3e"}})")));
}

TEST_F(Packs, AreTheSameBytesFromAnotherPlaceAndFromThemselves) {
  const std::string first = must(pack()).bytes;
  for (const std::string& path : files->list("p"))
    files->write("/elsewhere/" + path, must(files->read(path)));
  EXPECT_TRUE(must(pack(std::string("/elsewhere/") + kMain)).bytes == first);
  EXPECT_TRUE(must(makePack("out/t.pack", {{holding(first)}})).bytes == first);
}

TEST_F(Packs, ServeAsPrefabsAndCanBePackedAgain) {
  files->write("p/kit.pack", must(pack()).bytes);
  files->write("p/outer.scene.json", R"({"nodes": {"kit": {"prefab": "kit.pack"}}})");
  EXPECT_EQ(packedWorldLines(holding(must(pack("p/outer.scene.json")).bytes), "out/t.pack"),
            packedWorldLines(files, "p/outer.scene.json"));
}

TEST_F(Packs, WhoseScriptNamesTheMainSceneCanBePackedAgain) {
  files->write("p/lua/tower.lua",
               R"(local again = "../levels/main.scene.json" return function() return {} end)");
  const std::string first = must(pack()).bytes;
  EXPECT_TRUE(must(makePack("out/t.pack", {{holding(first)}})).bytes == first);

  files->write("p/kit.pack", first);
  files->write("p/outer.scene.json", R"({"nodes": {"inner": {"prefab": "kit.pack!/levels/main.scene.json"},
                                                   "kit": {"prefab": "kit.pack"}}})");
  EXPECT_EQ(packedWorldLines(holding(must(pack("p/outer.scene.json")).bytes), "out/t.pack"),
            packedWorldLines(files, "p/outer.scene.json"));
}

TEST_F(Packs, OpenWithEveryChoiceOfALayersBase) {
  // Each is named in one way only, and one has a name that does not show it to be a scene.
  for (const std::string name : {"swapped", "chosen", "added", "asset", "given", "one", "two", "passed"})
    files->write("p/kit/" + name + ".json",
                 R"({"nodes": {")" + name + R"(": {"prefab": "../lamp.scene.json"}}})");
  files->write("p/kit/holder.scene.json", R"({"diorama": 2,
    "params": {"thing": {"$asset": "asset.json"}, "file": "../floor.scene.json"},
    "nodes": {"a": {"prefab": {"$param": "thing"}}, "b": {"prefab": {"$param": "file"}}}})");
  files->write("p/base.scene.json", R"({"diorama": 2,
    "params": {"pick": {"type": "string", "choices": ["kit/one.json", "kit/two.json"]},
               "inner": {"type": "string", "choices": ["one.json", "passed.json"]},
               "paint": {"$asset": "maps/brick.json"}},
    "variants": {"look": {"plain": {}, "rich": {"x": {"prefab": "kit/chosen.json", "children": {"y": {"prefab": "kit/added.json"}}}}}},
    "nodes": {"x": {"prefab": "floor.scene.json"}, "z": {"prefab": "floor.scene.json"},
              "picked": {"prefab": {"$param": "pick"}}, "plain": {"prefab": "kit/holder.scene.json"},
              "wall": {"mesh": {}, "material": {"base": {"$param": "paint"}}},
              "h": {"prefab": "kit/holder.scene.json",
                    "args": {"thing": {"$asset": "kit/given.json"}, "file": {"$param": "inner"}}}}})");
  files->write(kMain, R"({"diorama": 2,
    "root": {"prefab": "../base.scene.json", "overrides": {"z": {"prefab": "../kit/swapped.json"}}}})");
  const Pack made = must(pack());
  EXPECT_EQ(Error{made.warnings}.text(), "");
  for (const char* text :
       {"{}", R"({"look": "rich"})", R"({"pick": "kit/two.json", "inner": "passed.json"})"}) {
    const Value args = must(Value::parse(text));
    EXPECT_EQ(packedWorldLines(holding(made.bytes), "out/t.pack", args),
              packedWorldLines(files, kMain, args));
  }
  EXPECT_TRUE(must(makePack("out/t.pack", {{holding(made.bytes)}})).bytes == made.bytes);
}

TEST_F(Packs, TakeTheFilesOfAnExpressionOverTheWholeRangeOfItsParameter) {
  for (const char* name : {"p/1.scene.json", "p/2.scene.json", "p/3.scene.json"}) files->write(name, "{}");
  files->write(kMain, R"({"diorama": 2, "params": {"n": {"default": 1, "min": 1, "max": 2}},
    "nodes": {"a": {"prefab": {"$expr": "'../' .. n .. '.scene.json'"}}}})");
  EXPECT_THAT(Error{must(pack()).warnings}.text(), HasSubstr("main.scene.json:2:15: warning[computed-path]"));
  const World world;
  world.state().library.expressions().setEvaluator(
      [](const std::string&, const Value& names) -> Result<Value> {
        return Value("../" + names["n"].text() + ".scene.json");
      });
  const Pack made = must(makePack(kMain, {.source = {files}, .world = &world}));
  EXPECT_EQ(Error{made.warnings}.text(), "");
  EXPECT_THAT(made.files, ElementsAre(HasSubstr("main"), HasSubstr("/1.scene"), HasSubstr("/2.scene")));
}

TEST_F(Packs, WarnOfComputedPathsThatTheyMayLack) {
  const auto warningsFor = [&](const std::string& declaration) {
    files->write(kMain, R"({"diorama": 2, "nodes": {"a": {"prefab": {"$param": "f"}}}, "params": {"f": )" +
                            declaration + "}}");
    return Error{must(pack()).warnings}.text();
  };
  EXPECT_THAT(warningsFor(R"("../floor.scene.json")"), HasSubstr(R"("prefab" depends on the parameter "f")"));
  EXPECT_THAT(warningsFor(R"({"type": "string", "choices": ["../floor.scene.json", "gone.json"]})"),
              HasSubstr(R"("prefab" may be "gone.json", but there is no such file)"));
}

TEST_F(Packs, CanBeMadeOfAModel) {
  EXPECT_EQ(packedWorldLines(holding(must(pack("p/models/m.gltf")).bytes), "out/t.pack"),
            packedWorldLines(files, "p/models/m.gltf"));
}

TEST_F(Packs, WarnOfFilesFromOutsideTheProject) {
  files->write("private/key.txt", "x");
  files->write("p/lua/tower.lua", "return '../../private/key.txt'");
  const Diagnostics warnings = must(pack()).warnings;
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].text(),
              HasSubstr(R"([outside-project]: the pack takes "key.txt" from "../private")"));
}

TEST_F(Packs, AreNotMadeWhileFilesAreMissing) {
  files->erase("p/data.txt");
  files->erase("p/maps/a.png");
  const Diagnostics errors = pack().error().diagnostics;
  ASSERT_EQ(errors.size(), 2);
  EXPECT_EQ(errors[0].where, (Location{kMain, 4, 88}));
  EXPECT_THAT(errors[1].text(), HasSubstr("a.png"));
}

TEST_F(Packs, AreNotMadeWhenTwoFilesShareAGuid) {
  files->write("p/lamp.scene.json", R"({"guid": "floor"})");
  EXPECT_EQ(codeOf(pack()), "asset-unresolved");
}

TEST_F(Packs, AreRefusedAtEveryTruncation) {
  const std::string whole = must(pack()).bytes;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    ASSERT_THAT(refusalOf(whole.substr(0, size)), HasSubstr("out/t.pack: error[bad-asset]")) << size;
  }
}

TEST_F(Packs, WithAFlippedByteAreRefusedOrReadTheSame) {
  const std::string whole = must(pack()).bytes;
  const std::string text = must(Assets(holding(whole)).scene("out/t.pack")).bytes;
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    Assets assets(holding(damaged));
    const auto scene = assets.scene("out/t.pack");
    if (!scene) continue;
    ASSERT_EQ(scene->bytes, text) << at;
    ASSERT_EQ(must(assets.files().read("out/t.pack!/data.txt")), "words") << at;
  }
}

TEST_F(Packs, ThatWereAlteredAreRefusedWithTheCause) {
  EXPECT_EQ(refusalOf(repacked([](Value&, auto&) {})), "it opens");
  EXPECT_THAT(refusalOf(repacked([](Value&, auto& entries) { entries["data.txt"] = "wards"; })),
              HasSubstr("\"data.txt\" does not match its SHA-256 digest"));
  EXPECT_THAT(refusalOf(repacked([](Value&, auto& entries) { entries["data.txt"] += "!"; })),
              HasSubstr("not the stated size of 5"));
  EXPECT_THAT(refusalOf(repacked([](Value&, auto& entries) { entries.erase("data.txt"); })),
              HasSubstr("is missing"));
  EXPECT_THAT(refusalOf(repacked([](Value& manifest, auto&) { manifest.set("schemaVersion", "3.0.0"); })),
              HasSubstr("[newer-format]"));
  EXPECT_THAT(
      refusalOf(repacked([](Value& manifest, auto&) { manifest.find("assets")->editItems().pop_back(); })),
      HasSubstr("which it lacks"));
  EXPECT_THAT(refusalOf(repacked(
                  [](Value& manifest, auto&) { manifest.find("assets")->editItems()[0].erase("refs"); })),
              HasSubstr("no index into its refs"));
  for (const char* name : {"../x", "/x", "a/../../x", "..\\x", "C:x"}) {
    EXPECT_THAT(refusalOf(repacked([&](Value&, auto& entries) { entries[name] = "x"; })),
                HasSubstr("could lead out"))
        << name;
  }
}

TEST_F(Packs, ThatInflateBeyondTheirStatedSizeAreRefused) {
  const std::string spaces(1 << 20, ' ');
  std::string archive = must(writeZip(std::vector<ZipEntry>{{"pack.json", spaces}}));
  // The size stands at byte 22 of the entry's header, and at byte 24 of its line in the directory.
  for (const std::size_t at : {std::size_t{22}, archive.find("PK\x01\x02") + 24})
    archive.replace(at, 4, "\x09\0\0\0", 4);
  EXPECT_THAT(refusalOf(archive), HasSubstr("inflates beyond its stated size of 9 bytes"));
}

TEST_F(Packs, NeverReadWhatLiesOutside) {
  for (const char* uri : {R"("../../secret.bin")", R"("/secret.bin")"}) {
    const GltfSample model = GltfSample().set("buffers/0/uri", uri);
    const auto beside = holding(repacked([&](Value& manifest, auto& entries) {
      const std::string& text = entries["models/m.gltf"] = model.json.text();
      for (Value& asset : manifest.find("assets")->editItems()) {
        if (asset["kind"].asString() != "model") continue;
        Value& artifact = asset.find("artifacts")->editItems()[0];
        artifact.set("byteLength", text.size());
        artifact.find("integrity")->set("digest", Digest(Digest::Algorithm::Sha256).add(text).finish());
      }
    }));
    beside->write("out/secret.bin", model.binary);
    beside->write("/secret.bin", model.binary);
    World world({beside});
    must(world.load("out/t.pack"));
    EXPECT_THAT(Error{world.diagnostics()}.text(), HasSubstr("holds no file \"secret.bin\""));
  }
}

TEST(LuaStrings, SkipCommentsAndKnowEveryKindOfQuote) {
  EXPECT_THAT(luaStrings("a = 'x\\'y' -- 'no'\n--[==[ 'no' ]] ]==] b[1] = \"--\" .. [=[long]]]=] .. 'open"),
              ElementsAre("x'y", "--", "long]]", "open"));
}

}  // namespace
}  // namespace diorama::test
