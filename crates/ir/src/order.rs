//! Puts definitions after those that they depend on, without recursion.

/// Orders the nodes `0..dependencies.len()`. One that is in a cycle, or depends on one, is left out.
pub fn dependency_order(dependencies: &[Vec<usize>]) -> Vec<usize> {
    let mut dependents = vec![Vec::new(); dependencies.len()];
    for (node, needed) in dependencies.iter().enumerate() {
        needed.iter().for_each(|&other| dependents[other].push(node));
    }
    let mut waiting_for: Vec<usize> = dependencies.iter().map(Vec::len).collect();
    let mut order: Vec<usize> = (0..dependencies.len()).filter(|&node| waiting_for[node] == 0).collect();
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        done += 1;
        for &dependent in &dependents[node] {
            waiting_for[dependent] -= 1;
            if waiting_for[dependent] == 0 {
                order.push(dependent);
            }
        }
    }
    order
}

/// Which of `count` nodes are missing from `order`.
pub fn left_out(order: &[usize], count: usize) -> impl Iterator<Item = usize> + use<> {
    let mut ordered = vec![false; count];
    order.iter().for_each(|&node| ordered[node] = true);
    (0..count).filter(move |&node| !ordered[node])
}
