#include <fmt/core.h>

#include "support/game_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;

struct Door {
  float width = 1;
  bool attached = false;

  void attach(const Context& /*at*/) { attached = true; }
  void inspector(const ReadContext& /*at*/, CardUi& ui) {
    ui.label(fmt::format("{} wide, {} knocks{}", width, ui.state()["knocks"].asNumber(),
                         attached ? ", attached" : ""));
    ui.field("width");
    if (ui.button("Knock")) ui.state().set("knocks", ui.state()["knocks"].asNumber() + 1);
    if (ui.toggle("more")) ui.number("zoom", 2, {.max = 5});
    if (ui.choice("side", {"left", "right"}) == "right") ui.field("hinge");
    width = 99;
  }
};

class Card : public GameTest {
 protected:
  Card() { game.addAspect<Door>("Door").field("width", &Door::width, {.min = 0, .was = {"size"}}); }

  std::vector<Widget> door(const CardEvent& event = {}) { return must(game.card(at("door"), "Door", event)); }
  static std::vector<std::string> idsOf(const std::vector<Widget>& widgets) {
    std::vector<std::string> ids(widgets.size());
    std::ranges::transform(widgets, ids.begin(), &Widget::id);
    return ids;
  }

  static constexpr const char* kDoor = R"("door": {"components": {"Door": {"width": 2}}})";
};

TEST_F(Card, IsInferredFromTheFieldsOfATypeWithoutOne) {
  open(R"("top": {"components": {"Spin": {"speed": 5}}})", Mode::Edit);
  const std::vector<Widget> card = must(game.card(at("top"), "Spin"));
  ASSERT_THAT(idsOf(card), ElementsAre("field:axis", "field:speed"));
  EXPECT_EQ(card[0].type, FieldType::Vec3);
  EXPECT_EQ(card[0].value, Value(Vec3(0, 1, 0)));
  EXPECT_FALSE(card[0].isSet);
  EXPECT_TRUE(card[1].isSet);
  EXPECT_EQ(codeOf(game.card(at("top"), "Door")), "bad-value");
}

TEST_F(Card, ShowsAndEditsWhatTheFileGivesAnUnknownType) {
  open(R"("top": {"components": {"Loot": {"gold": 5, "owner": {"$ref": "top"}}}})", Mode::Edit);
  const std::vector<Widget> card = must(game.card(at("top"), "Loot", {"field:gold", 6}));
  ASSERT_EQ(card.size(), 2U);
  EXPECT_EQ(card[0].value, Value(6));
  EXPECT_EQ(card[1].type, FieldType::Ref);
}

TEST_F(Card, ItsHookGetsAPreviewThatIsNeverAttached) {
  open(kDoor, Mode::Play);
  EXPECT_EQ(door()[0].label, "2 wide, 0 knocks");
  EXPECT_EQ(world.get<Door>(at("door"))->width, 2);
}

TEST_F(Card, AFieldIsAnEditWithUndo) {
  open(kDoor, Mode::Edit);
  EXPECT_EQ(door({"field:width", 3})[1].value, Value(3));
  EXPECT_THAT(scene.text(), testing::HasSubstr(R"("width": 3)"));
  EXPECT_EQ(codeOf(game.card(at("door"), "Door", {"field:width", -1})), "bad-value");
  EXPECT_EQ(door({.widget = "field:width", .unset = true})[1].value, Value(1));
  undo();
  undo();
  EXPECT_EQ(door()[1].value, Value(2));
}

TEST_F(Card, AFieldUnderAFormerNameIsEditedWhereItStands) {
  open(R"("door": {"components": {"Door": {"size": 2}}})", Mode::Edit);
  EXPECT_EQ(door({"field:width", 3})[1].value, Value(3));
  EXPECT_THAT(scene.text(), testing::HasSubstr(R"({"size": 3})"));
}

TEST_F(Card, ItsStateSurvivesTheNodeAndIsNeverSaved) {
  open(kDoor, Mode::Edit);
  EXPECT_EQ(door({"button:Knock"})[0].label, "2 wide, 1 knocks");
  EXPECT_THAT(idsOf(door({"state:more", true})), ElementsAre("label:1", "field:width", "button:Knock",
                                                             "state:more", "state:zoom", "state:side"));
  EXPECT_EQ(door({"state:zoom", 50})[4].value, Value(5));
  EXPECT_EQ(door({"state:zoom", "big"})[4].value, Value(5));
  EXPECT_EQ(door({"state:side", "up"})[5].value, Value("left"));
  EXPECT_FALSE(game.workspace().canUndo());
  edit(Edit::remove("door"));
  edit(Edit::add("door", json(R"({"components": {"Door": {}}})")));
  EXPECT_EQ(door()[0].label, "1 wide, 1 knocks");
}

TEST_F(Card, AFailingHookIsReportedAndTheInferredCardStandsIn) {
  open(kDoor, Mode::Edit);
  EXPECT_THAT(idsOf(door({"state:side", "right"})), ElementsAre("field:width"));
  door();
  EXPECT_THAT(problems(), isOneProblemWith("failed in inspector", R"(no field "hinge")"));
}

}  // namespace
}  // namespace diorama::test
