package smiles

import "strings"

// Element is an atomic number, or 0 for the "*" where a fragment was attached.
type Element uint8

// Elements counts the values of Element.
const Elements = 119

// The elements that have rules of their own.
const (
	Hydrogen Element = 1
	carbon   Element = 6
	nitrogen Element = 7
	oxygen   Element = 8
	sulfur   Element = 16
)

var symbols = strings.Fields(`* H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar
	K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
	Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
	Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og`)

// String returns the element's symbol.
func (e Element) String() string { return symbols[e] }

// valences are those to which an atom outside brackets is filled with hydrogens.
var valences = map[string][]int{
	"B": {3}, "C": {4}, "N": {3, 5}, "O": {2}, "P": {3, 5}, "S": {2, 4, 6},
	"F": {1}, "Cl": {1}, "Br": {1}, "I": {1},
}
