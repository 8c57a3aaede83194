// Prints one JSON line per file of the module in the working directory: its calls, its uses of functions as values and
// its implementations of the module's interfaces, each with its targets according to Go's type checker.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	ImportMap               map[string]string
	Module                  struct{ Main bool }
}

type reference struct {
	Line    int      `json:"line"`
	Targets []string `json:"targets"`
}

type checkedFile struct {
	Path            string      `json:"path"`
	Calls           []reference `json:"calls"`
	Values          []reference `json:"values"`
	Implementations []reference `json:"implementations"`
}

var (
	positions   = token.NewFileSet()
	filesByPath = map[string]*checkedFile{}
	exportPaths = map[string]string{}
	// The module's packages are checked from source, so that a type has one identity in all its importers.
	checkedPackages = map[string]*types.Package{}
	namedTypes      []*types.TypeName
	// The instantiations that the module contains, of each generic type.
	instances      = map[*types.TypeName][]types.Type{}
	exportImporter = importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportPaths[path])
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func getCalleeName(callee ast.Expr) *ast.Ident {
	switch node := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return node.Sel
	case *ast.IndexExpr:
		return getCalleeName(node.X)
	}
	return nil
}

func getRelativePath(position token.Pos) string {
	path, _ := filepath.Rel(must(os.Getwd()), positions.PositionFor(position, false).Filename)
	return path
}

func createReference(position token.Pos, target types.Object) reference {
	location := fmt.Sprintf("%s:%d:%s", getRelativePath(target.Pos()), positions.PositionFor(target.Pos(), false).Line, target.Name())
	return reference{positions.PositionFor(position, false).Line, []string{location}}
}

func (pkg listedPackage) Import(path string) (*types.Package, error) {
	if checked := cmp.Or(checkedPackages[pkg.ImportMap[path]], checkedPackages[path]); checked != nil {
		return checked, nil
	}
	return exportImporter.Import(path)
}

func checkPackage(pkg listedPackage) {
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		files = append(files, must(parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, 0)))
	}
	config := types.Config{Importer: pkg}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{}}
	checkedPackages[pkg.ImportPath] = must(config.Check(strings.Fields(pkg.ImportPath)[0], positions, files, &info))
	for _, instance := range info.Instances {
		if named, ok := instance.Type.(*types.Named); ok {
			instances[named.Obj()] = append(instances[named.Obj()], named)
		}
	}
	for _, file := range files {
		checked := &checkedFile{getRelativePath(file.Pos()), []reference{}, []reference{}, []reference{}}
		filesByPath[checked.Path] = checked
		callees := map[*ast.Ident]bool{}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				callees[getCalleeName(node.Fun)] = true
			case *ast.TypeSpec:
				if name, ok := info.Defs[node.Name].(*types.TypeName); ok && !name.IsAlias() {
					namedTypes = append(namedTypes, name)
				}
			case *ast.Ident:
				used := info.Uses[node]
				if _, isFunction := used.(*types.Func); used != nil && callees[node] {
					checked.Calls = append(checked.Calls, createReference(node.Pos(), used))
				} else if isFunction {
					checked.Values = append(checked.Values, createReference(node.Pos(), used))
				}
			}
			return true
		})
	}
}

// listInstances returns the type of name or, if it is generic, its instantiations: types.Implements accepts no generic type.
func listInstances(name *types.TypeName) []types.Type {
	if name.Type().(*types.Named).TypeParams().Len() == 0 {
		return []types.Type{name.Type()}
	}
	return instances[name]
}

func implementsInterface(candidate, target *types.TypeName) bool {
	for _, candidateType := range listInstances(candidate) {
		for _, targetType := range listInstances(target) {
			if types.Implements(types.NewPointer(candidateType), targetType.Underlying().(*types.Interface)) {
				return true
			}
		}
	}
	return false
}

// collectImplementations records each concrete type T of which T or *T implements a named interface that has methods.
func collectImplementations() {
	for _, target := range namedTypes {
		expected, ok := target.Type().Underlying().(*types.Interface)
		if !ok || expected.NumMethods() == 0 {
			continue
		}
		for _, candidate := range namedTypes {
			if !types.IsInterface(candidate.Type()) && implementsInterface(candidate, target) {
				file := filesByPath[getRelativePath(candidate.Pos())]
				file.Implementations = append(file.Implementations, createReference(candidate.Pos(), target))
			}
		}
	}
}

func main() {
	list := json.NewDecoder(bytes.NewReader(must(exec.Command("go", "list", "-export", "-test", "-deps", "-json", "./...").Output())))
	for list.More() {
		var pkg listedPackage
		must(0, list.Decode(&pkg))
		exportPaths[pkg.ImportPath] = pkg.Export
		if pkg.Module.Main && !strings.HasSuffix(pkg.ImportPath, ".test") {
			checkPackage(pkg)
		}
	}
	collectImplementations()
	for _, path := range slices.Sorted(maps.Keys(filesByPath)) {
		fmt.Println(string(must(json.Marshal(filesByPath[path]))))
	}
}
