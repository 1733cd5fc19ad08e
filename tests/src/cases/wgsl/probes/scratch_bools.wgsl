// `bool` has no layout in a buffer, and some drivers mishandle arrays of it on chip.

struct Cell { alive: bool, age: u32, walls: vec3<bool>, seen: array<bool, 2> }

var<workgroup> done: bool;
var<workgroup> flags: array<bool, THREADS>;
var<workgroup> mask: vec4<bool>;
var<workgroup> cells: array<Cell, 3>;
var<workgroup> board: array<array<bool, 3>, 2>;

fn older(cell: Cell) -> Cell { return Cell(!cell.alive, cell.age + 1, !cell.walls, cell.seen); }

fn probe() {
    show4(vec4i(vec4(done, flags[thread], any(mask), cells[2].seen[1] || board[1][2]))); //= 0, 0, 0, 0
    workgroupBarrier();
    // Neighbours are written by different threads at once.
    flags[thread] = thread % 3 == 0;
    if writes() {
        done = !done;
        mask = vec4(n(1), 0, 1, 0) == vec4(1);
        mask[n(3)] |= true;
        cells[0] = Cell(true, 7, vec3(true, false, false), array(false, true));
        cells[0].walls.z = true;
        cells[n(1)] = older(cells[0]);
        board[n(1)] = array(true, false, n(1) == 1);
    }
    workgroupBarrier();
    var count = 0;
    for (var i = 0u; i < THREADS; i++) {
        if flags[i] { count++; }
    }
    show(count); //= 22
    show4(select(vec4(5), vec4(6), mask)); //= 6, 5, 6, 6
    show4(vec4i(vec4(cells[1].alive, cells[n(1)].walls))); //= 0, 0, 1, 0
    let all_cells = cells;
    show3(vec3(i32(all_cells[1].age), i32(all_cells[n(1)].seen[1]), i32(all_cells[0].alive))); //= 8, 1, 1
    let row = board[n(1)];
    show3(vec3i(vec3(row[0], row[n(1)], row[2]))); //= 1, 0, 1
    show_b(workgroupUniformLoad(&done)); //= 1
    show_b(workgroupUniformLoad(&cells[0]).walls.z); //= 1
    if thread == 0 {
        var copy = board;
        copy[0] = copy[1];
        board = copy;
        cells = array(Cell(), Cell(), all_cells[0]);
    }
    workgroupBarrier();
    show3(vec3i(vec3(board[0][2], cells[0].alive, cells[2].alive))); //= 1, 0, 1
}
