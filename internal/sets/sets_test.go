package sets

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBagHoldsWhatAMapWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, most := range []int{1, 3, mostFew + 1, 2 * mostFew} {
		var bag Bag[int]
		want := map[int]bool{}
		for step := range 10 * most {
			// It fills in the first half, and empties in the second.
			if item := 1 + random.IntN(most); random.IntN(10*most) < step {
				bag.Remove(item)
				delete(want, item)
			} else if !want[item] {
				bag.Add(item)
				want[item] = true
			}
			if item := step % (most + 1); bag.Has(item) != want[item] {
				t.Fatalf("step %d: Has(%d) is %v", step, item, !want[item])
			}
			if got := slices.Sorted(bag.All()); bag.Len() != len(want) || !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
				t.Fatalf("step %d: %d items, %v, want %v", step, bag.Len(), got, want)
			}
		}
		for item := range want {
			bag.Remove(item)
		}
		if bag != (Bag[int]{}) {
			t.Errorf("an emptied bag of up to %d keeps memory", most)
		}
	}
}
