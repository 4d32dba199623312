// Source for a module with exceptions, templates, inlining and debug info.
namespace shapes {
enum class Kind { Round, Square };
struct Shape {
  virtual ~Shape();
  virtual int area(int scale) const = 0;
  static int made;
  Kind kind : 2;
};
template <typename Number> struct Box : Shape {
  Number sides[2];
  int area(int scale) const override { return sides[0] * sides[1] * scale; }
};
} // namespace shapes
using shapes::Box;

void report(const shapes::Shape &, int shapes::Shape::*);
int shapes::Shape::made;

__attribute__((noinline)) static int twice(int value) { return value * shapes::Shape::made; }

int total(int count) {
  int sum = 0;
  for (int at = 0; at < count; ++at) {
    Box<short> box;
    box.sides[0] = box.sides[1] = at;
    try {
      report(box, nullptr);
    } catch (int code) {
      sum += twice(code);
    }
    sum += box.area(at);
  }
  return sum;
}
