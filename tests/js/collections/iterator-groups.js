const show = (iterator) => console.log(JSON.stringify(iterator.toArray()));
const five = () => [1, 2, 3, 4, 5].values();

show(five().chunks(2));
show(five().windows(4));
show(five().windows(6));
show(five().windows(6, "allow-partial"));
console.log(five().includes(2), five().includes(2, 2));
show(Iterator.zip([five(), ["a", "b"]]));
show(Iterator.zip([[1], ["a", "b"]], { mode: "longest", padding: [0] }));
show(Iterator.zipKeyed({ n: five(), s: ["a"] }));
try {
  show(Iterator.zip([five(), []], { mode: "strict" }));
} catch (error) {
  console.log(error.name);
}
