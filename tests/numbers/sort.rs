use grivet::sort::Order;

use crate::Random;

#[test]
fn the_shared_sort_agrees_with_a_stable_one() {
    let random = &mut Random(1);
    for len in 0..200 {
        let mut items: Vec<(u64, usize)> = (0..len).map(|index| (random.below(20), index)).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        items.order_by_key(|item| item.0);
        assert_eq!(items, expected);
    }
}
