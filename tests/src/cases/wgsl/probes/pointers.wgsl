struct Stack { items: array<i32, 4>, len: u32 }

var<private> total: i32;
var<private> other: i32;
var<private> history: array<vec2i, 2>;

fn swap(a: ptr<function, i32>, b: ptr<function, i32>) {
    let old = *a;
    *a = *b;
    *b = old;
}

fn push(stack: ptr<function, Stack>, item: i32) {
    (*stack).items[(*stack).len] = item;
    stack.len++;
}

fn push_twice(stack: ptr<function, Stack>, item: i32) {
    push(stack, item);
    push(&*stack, item + 1);
}

fn add(to: ptr<private, i32>, amount: i32) { *to += amount; }

fn shift(list: ptr<private, array<vec2i, 2>>, item: vec2i) { *list = array((*list)[1], item); }

fn scale(v: ptr<function, vec3f>, m: ptr<function, mat2x3f>) {
    (*v)[n(1)] *= 2;
    (*m)[n(1)] = *v;
    (*m)[0].z = v.x;
}

fn fill(list: ptr<function, array<i32, 4>>) {
    for (var i = 0; i < n(4); i++) { list[i] = i * i; }
}

fn probe() {
    var a = n(1);
    var b = n(2);
    swap(&a, &b);
    show2(vec2(a, b)); //= 2, 1

    var stack: Stack;
    push_twice(&stack, n(5));
    push(&stack, 9);
    show4(vec4(stack.items[0], stack.items[1], stack.items[2], i32(stack.len))); //= 5, 6, 9, 3
    swap(&stack.items[n(2)], &a);
    show2(vec2(a, stack.items[2])); //= 9, 2
    fill(&stack.items);
    show2(vec2(stack.items[3], i32(stack.len))); //= 9, 3

    add(&total, n(3));
    add(&other, n(4));
    add(&total, other);
    show2(vec2(total, other)); //= 7, 4
    shift(&history, vec2(n(1), 2));
    shift(&history, vec2(n(3), 4));
    show4(vec4(history[0], history[1])); //= 1, 2, 3, 4

    var v = vec3(f(1), 2, 3);
    var m: mat2x3f;
    scale(&v, &m);
    show4(vec4i(vec4(m[1], m[0].z))); //= 1, 4, 3, 1

    // Two names for one place see each other's writes.
    let whole = &stack;
    let items = &(*whole).items;
    let item = &(*items)[n(1)];
    *item = 77;
    show(stack.items[1]); //= 77
    stack.items[1]++;
    show(*item); //= 78
    let column = &m[n(1)];
    (*column).y = 40;
    show_f(m[1][1]); //= 40
}
