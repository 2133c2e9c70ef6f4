// The order form of the conformance cases, in WPF.
using System;
using System.Linq;
using System.Windows;
using System.Windows.Automation;
using System.Windows.Controls;

class WpfOrder : Window {
  readonly Order order;
  readonly StackPanel fields = new StackPanel { Margin = new Thickness(8) };

  [STAThread]
  static void Main(string[] arguments) {
    new Application().Run(new WpfOrder(new Order(arguments)));
  }

  WpfOrder(Order order) {
    this.order = order;
    Title = order.Title;
    Left = Top = 60;
    Width = 640;
    Height = 520;
    var customer = Field("Customer", new TextBox());
    Field("Quantity", new TextBox { Text = "1" });
    Add("Password", new PasswordBox { Password = Order.Password });
    var wrap = Add("Gift wrap", new CheckBox { Content = "Gift wrap" });
    wrap.Checked += delegate { order.Set("giftWrap", true); };
    wrap.Unchecked += delegate { order.Set("giftWrap", false); };
    foreach (var name in new[] { "Standard", "Express" }) {
      Add(name, new RadioButton { Content = name, IsChecked = name == "Standard" }).Checked += delegate { order.Set("shipping", name); };
    }
    var size = Add("Size", new ComboBox { ItemsSource = Order.Sizes, SelectedIndex = 0 });
    size.SelectionChanged += delegate { order.Set("size", size.SelectedItem); };
    var discount = Add("Discount", new Slider { Maximum = 100, IsSnapToTickEnabled = true });
    discount.ValueChanged += delegate { order.Set("discount", (int)discount.Value); };
    var buttons = new[] { "Submit", "Refund", "Reset", "Coupon" }.Select(label => Add(label, new Button { Content = label })).ToArray();
    var notes = Field("Notes", new TextBox { AcceptsReturn = true, Height = 90 });
    var status = new TextBlock { Text = "Ready" };
    fields.Children.Add(status);
    buttons[0].Click += delegate { status.Text = order.Submit(); };
    buttons[1].IsEnabled = false;
    buttons[2].Click += delegate { if (Confirms()) customer.Text = notes.Text = ""; };
    buttons[3].Click += delegate { fields.Children.Remove(buttons[3]); order.Set("coupon", false); order.Record("Coupon"); };
    var menus = Menus();
    var products = Products();
    DockPanel.SetDock(menus, Dock.Top);
    DockPanel.SetDock(products, Dock.Right);
    Content = new DockPanel { Children = { menus, products, fields } };
    ContentRendered += delegate { customer.Focus(); order.Save(); };
  }

  T Add<T>(string name, T control) where T : Control {
    AutomationProperties.SetName(control, name);
    control.Margin = new Thickness(2);
    fields.Children.Add(control);
    return control;
  }

  TextBox Field(string name, TextBox box) {
    box.TextChanged += delegate { order.Set(name.ToLowerInvariant(), box.Text); };
    return Add(name, box);
  }

  ListView Products() {
    var columns = new GridView { Columns = { new GridViewColumn { Header = "Product", Width = 200 } } };
    var list = new ListView { View = columns, ItemsSource = order.Products, SelectionMode = SelectionMode.Single, Width = 240, Height = 300 };
    AutomationProperties.SetName(list, "Products");
    list.SelectionChanged += delegate { order.Set("product", list.SelectedItem ?? ""); };
    return list;
  }

  MenuItem Command(string label, bool enabled = true) {
    var item = new MenuItem { Header = label, IsEnabled = enabled };
    item.Click += delegate { order.Record(label); };
    return item;
  }

  Menu Menus() {
    var export = new MenuItem { Header = "Export", Items = { Command("As CSV"), Command("As PDF", false) } };
    return new Menu {
      Items = { new MenuItem { Header = "File", Items = { Command("New"), export } }, new MenuItem { Header = "Help", Items = { Command("About") } } },
    };
  }

  bool Confirms() {
    order.Record("Reset");
    var parts = new StackPanel { Children = { new TextBlock { Text = "Clear the form?" } } };
    var dialog = new Window { Title = "Confirm", Owner = this, Content = parts, Width = 260, Height = 140, ShowInTaskbar = false };
    foreach (var label in new[] { "Yes", "No" }) {
      var button = new Button { Content = label };
      button.Click += delegate { order.Record(label); dialog.DialogResult = label == "Yes"; };
      parts.Children.Add(button);
    }
    dialog.ContentRendered += delegate { order.Set("dialogOpen", true); };
    var isSure = dialog.ShowDialog() == true;
    order.Set("dialogOpen", false);
    return isSure;
  }
}
